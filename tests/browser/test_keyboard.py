"""Tables that open something on a click can also be used from the keyboard."""

from core.experiments.evaluation.spec import EvaluationSpec
from core.workspace import Workspace
from tests.browser.driver import settle, visit


def test_arrow_keys_walk_through_the_list_of_users(app, tab):
    visit(tab, app, "users", dataset="planted", search="u10")
    tab.locator("[data-testid=stDataFrame] canvas").first.focus()
    opened = set()
    for _ in range(3):
        before = tab.url
        tab.keyboard.press("ArrowDown")
        tab.wait_for_url(lambda url, before=before: url != before)
        settle(tab)
        opened.add(tab.url)
    assert len(opened) == 3


def test_any_users_decisions_open_from_a_list(app, app_home, tab):
    workspace = Workspace(app_home)
    run = workspace.run(EvaluationSpec(methods=["none"], users=4, runs=1), "planted")
    user = max(workspace.runs.unit_names(run.id))
    visit(tab, app, "evaluate", run=run.id, view="users")
    tab.locator("summary", has_text="Every user's score").press("Enter")
    settle(tab)
    box = tab.get_by_role("combobox", name="Open a user")
    box.press("ArrowDown")
    box.press_sequentially(user)
    tab.get_by_role("option", name=user, exact=True).wait_for()
    tab.keyboard.press("Enter")
    tab.wait_for_url(f"**/decisions?*user={user}&*")
