from urllib.parse import parse_qs, urlparse

from core.experiments.evaluation.spec import EvaluationSpec
from core.workspace import Workspace
from tests.browser.driver import main_text, problems, settle, type_into, visit


def test_from_a_custom_run_to_one_users_decisions(app, app_home, tab):
    workspace = Workspace(app_home)
    earlier = workspace.run(EvaluationSpec(methods=["none"], users=2, runs=1), "planted")
    visit(tab, app, "evaluate", run=earlier.id, view="users", methods="semantic")
    tab.get_by_role("button", name="New run").click()
    type_into(tab.get_by_role("spinbutton", name="Users"), "4")
    tab.keyboard.press("Enter")
    tab.get_by_text("--users 4").wait_for()
    tab.get_by_role("button", name="Start", exact=True).click()
    tab.get_by_text("Evaluation of Traits only: 4 users × 5 questions, fair test").first.wait_for()
    tab.get_by_text("Tested on 4 of the").wait_for()  # until then, the earlier run is on screen
    settle(tab)
    assert not problems(tab)

    dot = tab.locator(".scatterlayer .point").first.bounding_box()
    tab.mouse.click(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2, delay=50)
    tab.get_by_text("Why did the agent choose that?").wait_for()
    settle(tab)
    asked = {name: values[0] for name, values in parse_qs(urlparse(tab.url).query).items()}
    assert asked["user"] in workspace.runs.units(asked["run"])
    assert (asked["method"], asked["task"]) == ("semantic", "discrimination")
    assert asked["condition"] == "contemporary"
    assert f"User {asked['user']} of planted" in main_text(tab) and not problems(tab)
