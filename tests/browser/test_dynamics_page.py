from playwright.sync_api import expect

from core.experiments.psydybench.personas.population import seed_population
from core.experiments.psydybench.raters.references import reference_ratings
from core.experiments.psydybench.spec import DynamicsSpec
from core.workspace import Workspace
from tests.browser.driver import main_text, problems, settle, visit


def test_a_point_opens_its_day_and_a_file_is_scored(app, app_home, tab, tmp_path):
    workspace = Workspace(app_home)
    run = workspace.run(DynamicsSpec(personas=1, days=4))
    visit(tab, app, "dynamics", result=run.id)
    tab.locator(".st-key-trajectories").scroll_into_view_if_needed()
    box = tab.locator(".st-key-trajectories .point").nth(2).bounding_box()
    tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)
    tab.get_by_text("Day 3, Wednesday").wait_for()
    diary = workspace.runs.unit(run.id, "P0001")["days"][2]["text"]
    assert diary.splitlines()[0] in main_text(tab)

    reference_ratings("white-noise", seed_population(20, 3)).to_csv(tmp_path / "mine.csv")
    tab.get_by_role("button", name="Score a file").click()
    tab.locator("input[type=file]").first.set_input_files(tmp_path / "mine.csv")
    tab.get_by_role("button", name="Score", exact=True).click()
    tab.get_by_text("Under the mine rater").wait_for()
    settle(tab)
    expect(tab.get_by_text("Under the mine rater")).to_be_in_viewport()
    tab.reload()
    tab.get_by_text("Under the mine rater").wait_for()
    assert "20 personas × 3 days" in main_text(tab)
    assert not problems(tab)
