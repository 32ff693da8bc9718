"""A page's address opens it, with the choices that the address names."""

import runpy

import pytest

from components.shell import router
from tests.browser.driver import ROOT, problems, serve, visit

PAGES = [page for pages in router.SECTIONS.values() for page in pages]
CLIPPED = """() => { const main = document.querySelector('[data-testid=stMain]');
                     return main.scrollWidth > main.clientWidth }"""


def assert_opens(tab, address, page):
    visit(tab, address, page, user="15")
    assert tab.locator("h1.ts-title").count() == 1
    assert problems(tab) == []
    assert tab.get_by_role("combobox", name="User").first.input_value() == "15"
    assert f"/{page}?" in tab.url
    assert not tab.evaluate(CLIPPED)


@pytest.mark.parametrize("page", PAGES)
def test_every_page_opens_from_a_deep_link(app, tab, page):
    assert_opens(tab, app, page)


def test_a_deep_link_may_be_a_servers_first_visit(app_home, tab):
    with serve(app_home) as address:
        assert_opens(tab, address, "runs")


@pytest.mark.parametrize("page", PAGES)
def test_every_page_run_as_a_script_starts_the_router(page, monkeypatch):
    """On a server's first visit, Streamlit runs the page's file instead of app.py."""
    routed = []
    monkeypatch.setattr(router, "route", lambda: routed.append(page))
    runpy.run_path(str(ROOT / "pages" / f"{page}.py"), run_name="__main__")
    assert routed == [page]
