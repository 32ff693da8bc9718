"""The pages about one user, on real MovieLens data."""

from tests.browser.driver import choose, main_text, problems, settle, type_into, visit


def test_the_merge_plays_and_a_trait_shows_its_sources(app, tab):
    visit(tab, app, "profile", user="15")
    raw = tab.locator(".raw").count()
    tab.get_by_role("button", name="Play the merge").click()
    assert tab.locator(".raw:visible").count() == 0
    tab.wait_for_selector(".flow[data-stage='1']")
    assert (tab.locator(".pool").count(), tab.locator(".raw").count()) == (3, raw)
    tab.get_by_role("button", name="4. Traits").click()
    tab.locator(".trait").first.click()
    assert tab.locator(".raw.on").count() == tab.locator(".cluster").first.locator(".raw").count()
    assert tab.locator(".event.on").count() > 0
    assert all(tab.locator(".dropped .reason").all_inner_texts())


def test_a_cell_shows_its_experiment_and_a_what_if_moves_the_decision(app, tab):
    visit(tab, app, "decisions", user="15", task="ranking")
    assert tab.locator(".st-key-path .column").count() == 4
    last = tab.locator("tbody tr").last
    last.locator(".cell").first.click()
    settle(tab)
    assert last.locator(".name span").first.inner_text() in tab.locator(".ts-swap").inner_text()

    original, edited = (tab.locator(".st-key-what-if-lanes .column").nth(n) for n in (0, 1))
    order = original.locator(".name").all_inner_texts()
    category = original.locator(".card .soft").first.inner_text().split(" · ")[-1].split(",")[0]
    type_into(tab.get_by_label("Add a trait"), f"Absolutely hates {category}")
    tab.keyboard.press("Enter")
    settle(tab)
    assert edited.locator(".name").all_inner_texts() != order
    assert original.locator(".name").all_inner_texts() == order
    tab.get_by_role("button", name="Reset").click()
    settle(tab)
    assert edited.locator(".name").all_inner_texts() == order


def test_choices_follow_the_visitor_and_unknown_ones_are_named(app, tab):
    visit(tab, app, "compare", user="nobody", task="guessing", methods="apg,magic")
    shown = " ".join(problems(tab))
    assert all(word in shown for word in ("nobody", "guessing", "ranking", "magic", "recagent"))
    choose(tab, "User", "77")
    tab.get_by_role("link", name="Decisions").click()
    settle(tab)
    assert "User 77 of movielens-small" in main_text(tab)
    assert problems(tab) == []


def test_decisions_and_compare_open_on_the_fair_test(app, tab):
    for page in ("decisions", "compare"):
        visit(tab, app, page, user="15")
        assert "among what others chose at the time" in main_text(tab)
        visit(tab, app, page, user="15", negatives="uniform")
        assert "among random items" in main_text(tab)
