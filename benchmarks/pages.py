"""How long the pages take, as multiples of the reference page: `python -m benchmarks.pages`.

It also times the first profile of a demo on an empty workspace, as a multiple of the same in the
plain dashboard. That is counted from the server's start.

Each other time runs from a click or key press to the page's last change, in one Chromium. The
two pages take turns, so that a busy moment slows both. Each figure is a ratio of medians.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, Page

from components.shell.router import SECTIONS
from core.datasets import from_frames, planted
from core.experiments.demo.preparation import Preparation
from core.experiments.segments.spec import SegmentsSpec
from core.profiles import ProfileSettings
from core.workspace import Workspace
from tests.browser import driver

# A quick rerun may never show as running, so the server's messages count as changes too.
_LISTEN = """window.WebSocket = class extends WebSocket {
    constructor(...given) {
        super(...given);
        this.addEventListener("message", () => window.changed?.());
    }
}"""
_WATCH = """() => {
    const clock = (window.clock = {});
    for (const name of ["click", "keydown"])
        addEventListener(name, () => (clock.start ??= performance.now()), true);
    const app = document.querySelector("[data-testid=stApp]");
    window.changed = (mutations) => {
        clock.busy = app.dataset.testScriptState !== "notRunning";
        clock.ran ||= !mutations;
        clock.end = performance.now();
        requestAnimationFrame(() => (clock.end = performance.now()));
    };
    window.watcher?.disconnect();
    window.watcher = new MutationObserver(changed);
    watcher.observe(app, {attributeFilter: ["data-test-script-state"]});
    const main = document.querySelector("[data-testid=stMain]");
    const components = [...main.querySelectorAll("*")].map((node) => node.shadowRoot);
    for (const root of [main, ...components.filter(Boolean)])
        watcher.observe(root, {subtree: true, childList: true, characterData: true,
                               attributeFilter: ["d"]});
}"""
_OPENING = "first profile of the demo"
_CROWD = "warm rerun of 2,000 users"
_QUIET = "() => clock.ran && !clock.busy && performance.now() - clock.end > 400"


def timed(tab: Page, act: Callable[[], object]) -> float:
    tab.evaluate(_WATCH)
    act()
    tab.wait_for_function(_QUIET, polling=100)
    if problems := driver.problems(tab):
        raise RuntimeError(problems)
    return float(tab.evaluate("() => clock.end - clock.start"))


def open_user(tab: Page, user: str) -> float:
    tab.get_by_role("combobox", name="User").first.click()
    tab.keyboard.press("ControlOrMeta+a")
    tab.keyboard.type(user)
    return timed(tab, tab.get_by_role("option", name=user, exact=True).click)


def add_trait(tab: Page, text: str) -> float:
    driver.type_into(tab.get_by_label("Add a trait"), text)
    return timed(tab, partial(tab.keyboard.press, "Enter"))


def open_instance(tab: Page, number: int) -> float:
    """One that is not explained yet, of a user whose profile is built."""
    if number % 4 == 0:
        open_user(tab, str(100 + number))
    choice = tab.get_by_role("radiogroup", name="Question").get_by_text(str(number % 4 + 2))
    return timed(tab, choice.click)


def group_a_crowd(workspace: Workspace, scratch: Path) -> None:
    """The dataset `crowd`, with its 2,000 users in segments. The method is the quickest."""
    if "crowd" not in workspace.datasets.names():
        world = planted(users=2000, items=300, kinds=6)
        made = from_frames(world.events, world.items, folder=scratch / "crowd", name="crowd")
        spec = SegmentsSpec(method="recent", users=2000, runs=1, profile=ProfileSettings(window=8))
        workspace.run(spec, workspace.datasets.install(made.folder, "crowd"))


def first_profile(browser: Browser, demo: bool) -> float:
    """Milliseconds from starting a server on an empty workspace to the Profile page's summary."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        start = time.perf_counter()
        with driver.serve(home, demo=demo) as app:
            tab = driver.new_tab(browser)
            tab.goto(f"{app}/profile")
            tab.get_by_text("came up more than once").wait_for()
            taken = time.perf_counter() - start
            tab.close()
    return 1000 * taken


def say(name: str, pairs: Sequence[tuple[float, float]], target: float) -> None:
    """Print the ratio of the medians of pairs of times, which have the reference's first."""
    reference, own = map(statistics.median, zip(*pairs, strict=True))
    ratio = own / reference
    verdict = f"target {target}: {'met' if ratio <= target else 'MISSED'}"
    print(f"{name:<28}{own:6.0f} ms /{reference:4.0f} ms = {ratio:5.2f}  ({verdict})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--home", type=Path, help="a workspace to reuse")
    parser.add_argument("--only", default="", help="time only the actions with this in their name")
    options = parser.parse_args()
    if options.only in _OPENING:
        with driver.chromium() as browser:
            opening = partial(first_profile, browser)
            say(_OPENING, [(opening(False), opening(True)) for _ in range(options.repeats)], 1.2)
    with tempfile.TemporaryDirectory() as scratch:
        home = options.home or Path(scratch) / "home"
        workspace = Workspace(home)
        dataset = workspace.datasets.open("movielens-small")
        if not options.only or "rerun" in options.only:  # the other actions need no runs
            Preparation(workspace, dataset).wait()
        if options.only in _CROWD:
            group_a_crowd(workspace, Path(scratch))
        seen = {version["user"] for version in workspace.profiles.versions(dataset.fingerprint)}
        fresh = (user for user in dataset.user_ids(range(dataset.n_users)) if user not in seen)
        script = Path(__file__).with_name("reference_page.py")
        with (
            driver.serve(home) as app,
            driver.serve(Path(scratch) / "reference", script=script) as bare,
            driver.chromium() as browser,
        ):
            tab, yardstick = driver.new_tab(browser), driver.new_tab(browser)
            for each in (tab, yardstick):
                each.add_init_script(_LISTEN)
            yardstick.goto(bare)
            draw = yardstick.get_by_role("button", name="Draw").click

            def report(
                name: str, page: str, target: int, act: Callable[[int], float], **params: str
            ) -> None:
                if options.only not in name:
                    return
                driver.visit(tab, app, page, **params)
                pairs = [(timed(yardstick, draw), act(n)) for n in range(options.repeats + 1)]
                say(name, pairs[1:], target)

            yardstick.wait_for_selector(".main-svg")
            report("what-if", "decisions", 2, lambda n: add_trait(tab, f"Loves films of 199{n}"))
            report("explanation", "decisions", 3, partial(open_instance, tab))
            for page in ("users", "profile", "decisions"):
                report(f"new user on {page}", page, 3, lambda _: open_user(tab, next(fresh)))
            rerun = partial(tab.keyboard.press, "r")  # Streamlit's own shortcut
            for page in (page for pages in SECTIONS.values() for page in pages):
                report(f"warm rerun of {page}", page, 2, lambda _: timed(tab, rerun))
            report(_CROWD, "segments", 2, lambda _: timed(tab, rerun), dataset="crowd")


if __name__ == "__main__":
    main()
