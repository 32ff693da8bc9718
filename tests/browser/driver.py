"""Starts the dashboard and drives it in Chromium, for browser tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
_IDLE = """() =>
    document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]')
    && [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
        .every(c => c.querySelector('.main-svg'))"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(home, *, demo=False, env=None, script=ROOT / "app.py", command=None):
    """Run the dashboard on a workspace, and yield its address. Its output goes to `server.log`."""
    port = free_port()
    Path(home).mkdir(parents=True, exist_ok=True)
    settings = {
        "TRAITSCOPE_HOME": str(home),
        "TRAITSCOPE_DEMO": "1" if demo else "",
        "STREAMLIT_SERVER_PORT": str(port),
        "STREAMLIT_SERVER_HEADLESS": "true",
        "STREAMLIT_SERVER_ADDRESS": "localhost",
        "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false",
    }
    with (Path(home) / "server.log").open("a") as log:
        process = subprocess.Popen(
            command or [sys.executable, "-m", "streamlit", "run", str(script)],
            env={k: v for k, v in (os.environ | settings | (env or {})).items() if v is not None},
            cwd=home,
            stdout=log,
            stderr=log,
        )
    try:
        _wait_for(port, process)
        yield f"http://localhost:{port}"
    finally:
        process.kill()
        process.wait()


def _wait_for(port, process):
    deadline = time.monotonic() + 90
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError("The dashboard did not start: see server.log")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        yield browser
        browser.close()


def new_window(browser, width=1280, height=900, dark=False):
    viewport = {"width": width, "height": height}
    window = browser.new_context(viewport=viewport, color_scheme="dark" if dark else "light")
    window.set_default_timeout(90_000)
    return window


def new_tab(browser, width=1280, height=900, dark=False):
    """A tab. The page scrolls inside itself, so a tall `height` is how to photograph all of it."""
    return new_window(browser, width, height, dark).new_page()


def visit(tab, address, page="", **params):
    tab.goto(f"{address}/{page}?{urlencode(params)}")
    tab.wait_for_selector(
        "[data-testid=stMain] :is(h1, [data-testid=stAlert], [data-testid=stProgress])"
    )
    settle(tab)


def settle(tab):
    """Wait until the script has ended and its charts are drawn."""
    for _ in range(2):
        tab.wait_for_timeout(200)
        tab.wait_for_function(_IDLE)


def type_into(box, text):
    """Replace a box's text key by key. Playwright's `fill` presses no keys, so it would pass
    where a person cannot type."""
    box.click()
    box.press("ControlOrMeta+a")
    box.press_sequentially(text)


def choose(tab, label, option):
    """Pick an option of a select box."""
    tab.get_by_role("combobox", name=label).first.click()
    tab.keyboard.press("ControlOrMeta+a")
    tab.keyboard.type(option)
    tab.get_by_role("option", name=option, exact=True).click()
    settle(tab)


def main_text(tab):
    return tab.get_by_test_id("stMain").inner_text().replace("\u2060", "")


def problems(tab):
    """The errors and tracebacks on the page."""
    found = tab.locator("[data-testid=stException], [data-testid=stAlertContentError]")
    return [text.replace("\u2060", "") for text in found.all_inner_texts()]
