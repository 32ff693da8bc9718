"""From a file to a report in the browser, with text that tries to be more than text."""

import pandas as pd

from core.datasets import planted
from tests.browser.driver import main_text, problems, settle, type_into, visit

TRICK = "![x](/leak.png) <img src=/leak.png> <b>$a$ :red[b] 🎬"
LIVE = "img[src*=leak], a[href*=leak], .katex"


def tricky_log(path):
    made = planted(users=14, items=120)
    items = made.items.assign(
        title="=1+1 " + made.items["title"] + " " + TRICK,
        brand=made.items["brand"] + " <img src=/leak.png> $x$",
        categories=made.items["categories"].map("|".join),
    )
    made.events.merge(items, on="item").to_csv(path, index=False)
    return path


def downloaded(tab, button, folder):
    with tab.expect_download() as started:
        tab.get_by_role("button", name=button).first.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def test_from_import_to_report(app, tab, tmp_path):
    asked = []
    tab.on("request", lambda request: asked.append(request.url))

    def open_page(name):
        tab.get_by_test_id("stSidebar").get_by_role("link", name=name).click()
        tab.wait_for_url(f"**/{name.lower()}?*")
        settle(tab)
        assert problems(tab) == [], name
        assert tab.locator(LIVE).count() == 0, name

    visit(tab, app, "data", view="import")
    tab.locator("input[type=file]").set_input_files(tricky_log(tmp_path / "tricky.csv"))
    tab.get_by_role("button", name="Import", exact=False).last.click()
    tab.wait_for_url("**dataset=tricky*")
    settle(tab)

    for name in ("Users", "Profile", "Decisions"):
        open_page(name)
    assert TRICK in tab.locator(".card .name").first.inner_text()
    type_into(tab.get_by_label("Add a trait"), f"Loves {TRICK}")
    tab.keyboard.press("Enter")
    settle(tab)
    open_page("Compare")
    assert TRICK in main_text(tab)
    assert pd.read_csv(downloaded(tab, "CSV", tmp_path))["Candidate"][0].startswith("'=1+1")
    assert r"\textless{}b\textgreater{}\$a\$" in downloaded(tab, "LaTeX", tmp_path).read_text()

    open_page("Evaluate")
    tab.get_by_role("button", name="Run").first.click()
    tab.wait_for_selector("[data-testid=stProgress], .main-svg")
    open_page("Audit")  # leaving the page does not stop its run
    open_page("Evaluate")
    tab.wait_for_selector(".main-svg")
    open_page("Profile")
    about_a_user = downloaded(tab, "HTML report", tmp_path)
    open_page("Runs")
    assert "Audit of 14 profiles" in main_text(tab)
    open_page("Evaluate")
    about_the_run = downloaded(tab, "HTML report", tmp_path)

    tab.context.set_offline(True)
    for report, expected in ((about_a_user, TRICK), (about_the_run, "traitscope evaluate")):
        tab.goto(report.as_uri())
        tab.wait_for_selector(".main-svg")
        assert expected in tab.locator("body").inner_text()
        assert tab.locator(LIVE).count() == 0
    assert [url for url in asked if "leak.png" in url] == []
