"""What is typed counts, even when the next thing that the visitor does is to click."""

from core.domain import EngineSpec
from core.experiments.evaluation.spec import EvaluationSpec
from core.workspace import Workspace
from tests.browser.driver import main_text, settle, type_into, visit
from tests.doubles.server import ScriptedServer


def test_an_edit_to_a_method_outlasts_trying_it(app, tab):
    visit(tab, app, "methods", dataset="planted")
    box = tab.locator("textarea").first
    box.click()
    box.press("ControlOrMeta+Home")
    box.press_sequentially("# Mine\n")
    tab.get_by_text("Try it on this user").click()
    settle(tab)
    tab.get_by_text("Edit", exact=True).click()
    settle(tab)
    assert box.input_value().startswith("# Mine")


def test_a_table_is_made_with_the_caption_just_typed(app, app_home, tab):
    run = Workspace(app_home).run(EvaluationSpec(methods=["none"], users=2, runs=1), "planted")
    visit(tab, app, "evaluate", run=run.id, view="tables")
    tab.get_by_text("One table for a paper").click()
    type_into(tab.get_by_label("Caption"), "Fresh words")
    tab.get_by_role("button", name="Make the table").click()
    settle(tab)
    with tab.expect_download() as started:
        tab.get_by_role("button", name="Download LaTeX").click()
    assert "Fresh words" in started.value.path().read_text()


def test_a_connected_server_takes_a_key_after_a_reload(app, app_home, tab):
    engines = Workspace(app_home).engines
    for spec in engines.list():
        engines.remove(spec.name)
    with ScriptedServer() as server:
        engines.add(EngineSpec("compatible:keyed", server.url))
        visit(tab, app, "models")
        tab.get_by_role("button", name="Add a key").click()
        type_into(tab.get_by_test_id("stPopoverBody").get_by_label("Key", exact=True), "hush")
        tab.keyboard.press("Enter")
        settle(tab)
        assert "key held in memory" in main_text(tab)
    engines.remove("compatible:keyed")
