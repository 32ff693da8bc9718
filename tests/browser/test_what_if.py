"""Edits and choices last, and no click is lost."""

from tests.browser.driver import settle, visit


def slow_click(tab, target):
    target.click(delay=250)
    settle(tab)


def test_edits_outlast_unticking_other_pages_and_a_reload(app, tab):
    visit(tab, app, "decisions", user="15", task="ranking")
    words, ticks = tab.get_by_label("Reword:"), tab.get_by_label("Use:")
    words.first.fill("Adores westerns")
    for _ in range(2):
        slow_click(tab, ticks.first)
    assert words.first.input_value() == "Adores westerns"

    tab.get_by_label("Add a trait").fill("Hates musicals")
    slow_click(tab, ticks.nth(1))
    assert not ticks.nth(1).is_checked()

    words.nth(2).fill("Adores horror")
    slow_click(tab, tab.get_by_role("link", name="Compare"))
    assert "/compare" in tab.url
    for come_back in (tab.go_back, tab.reload):
        come_back()
        tab.locator(".st-key-what-if-result").wait_for()
        settle(tab)
        assert [words.nth(n).input_value() for n in (0, 2)] == ["Adores westerns", "Adores horror"]
        assert tab.get_by_label("Added trait").input_value() == "Hates musicals"
        assert not ticks.nth(1).is_checked()
        tab.get_by_text("Edit a trait on the left").wait_for(state="detached")


def test_compare_keeps_its_methods_and_shares_the_instance(app, tab):
    visit(tab, app, "compare", user="15", methods="none,apg", instance="3")
    for page in ("Decisions", "Users", "Compare"):
        tab.get_by_test_id("stSidebar").get_by_role("link", name=page).click()
        settle(tab)
        assert ("instance=3" in tab.url) == (page != "Users")
        assert ("methods=none%2Capg" in tab.url) == (page == "Compare")


def test_a_reading_is_corrected_with_a_click(app, tab):
    visit(tab, app, "decisions", user="18", task="ranking")
    tab.get_by_label("Add a trait").fill("Used to love horror")
    tab.keyboard.press("Enter")
    tab.get_by_text("Cannot tell whether it is for or against Horror").wait_for()
    tab.get_by_text("The answer is the same").wait_for()

    added = tab.get_by_label("Added trait")
    tab.get_by_role("button", name="against", exact=True).click()
    assert added.input_value() == "Dislikes Horror"
    tab.get_by_role("button", name="strong", exact=True).click()
    tab.get_by_role("button", name="strong", exact=True, pressed=True).wait_for()
    tab.get_by_label("Subject", exact=True).select_option(label="Drama")
    assert added.input_value() == "Can't stand Drama"

    added.fill("Has gone off comedies")
    tab.get_by_role("button", name="Reword as “Can't stand comedies”").click()
    assert added.input_value() == "Can't stand comedies"
