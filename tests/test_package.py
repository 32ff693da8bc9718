"""The wheel, away from the checkout: its command, its dashboard and the manual's examples."""

import os
import re
import shutil
import subprocess
import sys

import psutil
import pytest

from core.domain import PACKAGE_DIR
from tests.browser import driver

SHIPPED = ("core", "components", "pages", "data", "docs", ".streamlit")
FILES = ("app.py", "pyproject.toml", "requirements.txt", "README.md", "LICENSE")
MANUAL = [*PACKAGE_DIR.glob("*.md"), *sorted((PACKAGE_DIR / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    source = folder / "source"
    for name in SHIPPED:
        shutil.copytree(PACKAGE_DIR / name, source / name, ignore=shutil.ignore_patterns("*.pyc"))
    for name in FILES:
        shutil.copy(PACKAGE_DIR / name, source)
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run(
        [sys.executable, "-m", "pip", *install, "--target", folder / "site", source], check=True
    )
    return folder / "site"


def test_every_source_file_is_installed(site):
    for top in ("core", "components", "pages"):
        for path in (PACKAGE_DIR / top).rglob("*.py"):
            assert (site / "traitscope" / path.relative_to(PACKAGE_DIR)).exists()


def test_every_public_name_loads_and_is_documented():
    import core

    manual = (PACKAGE_DIR / "docs" / "python.md").read_text(encoding="utf-8")
    for name in core.__all__:
        assert getattr(core, name)
        assert f"`{name}" in manual


def test_the_manual_has_no_broken_link():
    for page in MANUAL:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


@pytest.mark.parametrize("page", [page for page in MANUAL if examples(page)], ids=lambda p: p.name)
def test_the_manuals_examples_run(page, site, tmp_path):
    installed = f"import traitscope.core as c; assert c.__file__.startswith({str(site)!r})"
    result = subprocess.run(
        [sys.executable, "-c", "\n".join([installed, *examples(page)])],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site), "TRAITSCOPE_HOME": str(site.parent / "home")},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.browser
@pytest.mark.skipif(not driver.CHROMIUM, reason="Chromium is not on PATH")
def test_the_installed_command_opens_the_dashboard_on_localhost_alone(site):
    # Unsetting the driver's own settings leaves the address and statistics to the package.
    own = dict.fromkeys(["STREAMLIT_SERVER_ADDRESS", "STREAMLIT_BROWSER_GATHER_USAGE_STATS"])
    command = [str(site / "bin" / "traitscope")]
    with (
        driver.serve(
            site.parent / "home", env=own | {"PYTHONPATH": str(site)}, command=command
        ) as app,
        driver.chromium() as browser,
    ):
        tab, asked = driver.new_tab(browser), []
        tab.on("request", lambda request: asked.append(request.url))
        driver.visit(tab, app)
        assert "Who is this?" in driver.main_text(tab)
        assert driver.problems(tab) == []
        assert [url for url in asked if url.startswith("http") and not url.startswith(app)] == []
        port = int(app.rpartition(":")[2])
        listening = {
            link.laddr.ip
            for child in psutil.Process().children()
            for link in child.net_connections()
            if link.status == "LISTEN" and link.laddr.port == port
        }
        assert listening
        assert listening <= {"127.0.0.1", "::1"}
