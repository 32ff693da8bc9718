"""From a score to its decision and back, and from a mistake to the what-if."""

from core import EvaluationSpec, Workspace
from tests.browser.driver import main_text, problems, settle, type_into, visit


def test_a_flip_goes_into_the_what_if_and_mends_its_mistake(app, tab):
    visit(tab, app, "decisions", user="15", picks=5, negatives="contemporary")
    for wrong in tab.locator(".candidate", has=tab.locator(".tag", has_text="wrong")).all():
        wrong.click()
        if tab.locator("button.try").count():
            break
    title = tab.locator(".panel .heading").inner_text()
    tab.get_by_role("button", name="Try it in the what-if").click()
    tab.locator(".st-key-what-if-lanes .card.out:has(.tag.warn)", has_text=title).wait_for()
    assert problems(tab) == []


def test_a_score_opens_its_decisions_and_back_returns(app, app_home, tab):
    spec = EvaluationSpec(methods=("semantic",), tasks=("discrimination",), users=2, runs=2)
    workspace = Workspace(app_home)
    run = workspace.run(spec, "planted")
    try:
        visit(tab, app, "evaluate", run=run.id, view="users", metric="overlap@5:10")
        view, address = main_text(tab), tab.url
        dot = tab.locator(".scatterlayer .trace").last.locator(".point").first
        dot.hover(force=True)
        tab.wait_for_selector(".hovertext .line")
        user = tab.locator(".hovertext .line").first.text_content()
        score = tab.locator(".hovertext .line").last.text_content().split()[-1]
        dot.click(force=True)
        tab.wait_for_selector(".candidate")
        settle(tab)
        assert tab.locator(".candidate.picked").count() == 5
        assert f"{user} of planted · a reference" in main_text(tab)
        assert f"{score} over this user's 2 questions" in main_text(tab)
        tab.go_back()
        tab.wait_for_selector(".scatterlayer")
        tab.mouse.move(0, 0)
        settle(tab)
        assert main_text(tab) == view and tab.url == address
    finally:
        workspace.runs.delete(run.id)


def test_own_candidates_are_typed_explained_and_kept_in_the_address(app, tab):
    visit(tab, app, "decisions", user="15")
    search = tab.get_by_label("What would they make of this?")
    for typed, button in (("toy story 2", "Toy Story 2"), ("Zombie Dawn", "as a new item")):
        type_into(search, typed)
        tab.keyboard.press("Enter")
        tab.get_by_role("button", name=button).first.click()
        settle(tab)
    tab.reload()
    tab.wait_for_selector(".candidate")
    assert sorted(tab.locator(".candidate .name").all_inner_texts()) == [
        "Toy Story 2",
        "Zombie Dawn",
    ]

    tab.get_by_text("What they would want most").click()
    tab.get_by_text("most chosen items").wait_for()
    type_into(tab.get_by_label("Add a trait"), "Absolutely loves horror")
    tab.keyboard.press("Enter")
    tab.locator(".ts-rows .ts-tag", has_text="new").first.wait_for()
    assert problems(tab) == []


def test_a_link_opens_on_the_same_cell_of_the_heat_map(app, tab):
    visit(tab, app, "decisions", user="15")
    cell = tab.locator("button.cell[aria-pressed=false]").last
    label = cell.get_attribute("aria-label")
    cell.press("Enter")
    tab.wait_for_url("**cell=*")
    tab.reload()
    assert tab.locator("button.cell[aria-pressed=true]").get_attribute("aria-label") == label
