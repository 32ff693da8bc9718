"""Edits and choices last, and no click is lost."""

from playwright.sync_api import expect

from tests.browser.driver import settle, type_into, visit


def slow_click(tab, target):
    target.click(delay=250)
    settle(tab)


def test_edits_outlast_unticking_other_pages_and_a_reload(app, tab):
    visit(tab, app, "decisions", user="15", task="ranking")
    words, ticks = tab.get_by_label("Reword:"), tab.get_by_label("Use:")
    type_into(words.first, "Adores westerns")
    for _ in range(2):
        slow_click(tab, ticks.first)
    assert words.first.input_value() == "Adores westerns"

    type_into(tab.get_by_label("Add a trait"), "Hates musicals")
    slow_click(tab, ticks.nth(1))
    assert not ticks.nth(1).is_checked()

    type_into(words.nth(2), "Adores horror")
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
    type_into(tab.get_by_label("Add a trait"), "Used to love horror")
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

    type_into(added, "Has gone off comedies")
    tab.get_by_role("button", name="Reword as “Can't stand comedies”").click()
    assert added.input_value() == "Can't stand comedies"


def test_the_editor_is_worked_with_the_keyboard_alone(app, tab):
    visit(tab, app, "decisions", user="21", task="ranking")
    keys, fresh = tab.keyboard, tab.get_by_label("Add a trait")
    added, words = tab.get_by_label("Added trait"), tab.get_by_label("Reword:").first
    tick = tab.get_by_label("Use:").first

    fresh.focus()
    keys.type("Loves crime dramaz")  # r and c are also Streamlit's shortcuts
    keys.press("Backspace")
    keys.press("Enter")
    expect(added).to_have_value("Loves crime drama")
    expect(fresh).to_be_focused()
    expect(tab.get_by_role("dialog")).to_have_count(0)
    for control in (tab.get_by_role("button", name="Reset"), added, tab.get_by_text("remove")):
        keys.press("Tab")
        expect(control).to_be_focused()
    keys.press("Enter")
    expect(added).to_have_count(0)
    expect(fresh).to_be_focused()

    keys.press("Tab")
    for checked in (False, True):
        keys.press("Space")
        settle(tab)
        expect(tick).to_be_checked(checked=checked)
        expect(tick).to_be_focused()

    keys.press("Tab")
    keys.press("ControlOrMeta+a")
    keys.type("Likes")
    tab.locator(".reading:not(.stale) > *").first.wait_for()  # the page has rerun
    keys.type(" horror")
    expect(words).to_have_value("Likes horror")
    tab.locator(".reading:not(.stale) select").wait_for()

    against = tab.get_by_role("button", name="against", exact=True)
    against.press("Enter")
    tab.get_by_role("button", name="against", exact=True, pressed=True).wait_for()
    expect(against).to_be_focused()

    words.press("Tab")
    for label in ("negate", "restore"):
        keys.press("Enter")
        settle(tab)
        expect(tab.locator(".row button:focus")).to_have_text(label)


def test_typing_goes_on_in_the_box_that_was_clicked(app, tab):
    visit(tab, app, "decisions", user="22", task="ranking")
    words = tab.get_by_label("Reword:").first
    type_into(tab.get_by_label("Add a trait"), "Hates musicals")
    slow_click(tab, words)
    tab.keyboard.press("ControlOrMeta+a")
    tab.keyboard.type("Adores westerns")
    expect(words).to_have_value("Adores westerns")
    expect(tab.get_by_label("Added trait")).to_have_value("Hates musicals")
