"""The pages on a prompted engine, against the scripted server."""

from core.workspace import Workspace
from tests.browser.driver import main_text, problems, settle, visit
from tests.doubles.server import ScriptedServer


def test_nothing_is_paid_for_without_a_click_and_each_prompt_can_be_read(app, app_home, tab):
    with ScriptedServer() as server:
        engine = server.spec()
        workspace = Workspace(app_home)
        workspace.engines.add(engine)
        place = {"user": "30", "engine": engine.name}
        visit(tab, app, "decisions", **place)
        tab.get_by_role("button", name="Build it").click()
        settle(tab)
        assert "model calls" in main_text(tab)
        assert not server.requests

        tab.get_by_role("button", name="Confirm and start").click()
        tab.wait_for_selector("[data-testid=stProgress], .lanes")
        visit(tab, app, "runs")  # the run goes on without the page that started it
        tab.get_by_text("Model calls", exact=True).wait_for()
        visit(tab, app, "decisions", **place)
        tab.wait_for_selector(".lanes")
        settle(tab)

        made = len(server.requests)
        tab.locator("button.cell[aria-pressed=false]").first.click()
        tab.wait_for_url("**cell=*")
        settle(tab)
        assert "8 replies with the original trait and 8 with it negated" in main_text(tab)
        tab.get_by_role("button", name="Negate:").first.click()
        settle(tab)
        assert len(server.requests) == made
        tab.get_by_role("button", name="Decide again").click()
        tab.wait_for_selector(".st-key-what-if-lanes .column")
        assert len(server.requests) == made + 1

    visit(tab, app, "profile", **place)
    tab.locator(".raw button.prompt").first.click()
    tab.get_by_role("dialog").get_by_text("Settings as sent").wait_for()
    assert f"Extract · {engine.name}" in tab.get_by_role("dialog").inner_text()
    visit(tab, app, "compare", by="engines", engines=f"embedded,{engine.name}", user="30")
    assert tab.locator(".ts-column").count() == 2
    assert tab.locator(".ts-matrix tbody tr").count() == 10
    assert problems(tab) == []
    workspace.engines.remove(engine.name)
