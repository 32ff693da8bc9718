from core.llm import load_prices
from core.workspace import Workspace
from tests.browser.driver import choose, main_text, problems, settle, type_into, visit
from tests.doubles.server import ScriptedServer

ENGINE = "compatible:scripted-large"
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def click(tab, name):
    tab.get_by_role("button", name=name).last.click()
    settle(tab)


def enter(tab, label, text):
    type_into(tab.get_by_label(label, exact=True), text)
    tab.keyboard.press("Enter")
    settle(tab)


def price_first_row(tab, *amounts):
    tab.get_by_text("Prices, in US dollars").click()
    grid = tab.get_by_test_id("stDataFrame")
    grid.locator("canvas").first.wait_for()
    grid.scroll_into_view_if_needed()
    settle(tab)
    for share, amount in zip((0.36, 0.5), amounts, strict=True):
        grid.dblclick(position={"x": share * grid.bounding_box()["width"], "y": 50})
        type_into(tab.locator("#portal input"), amount)
        tab.evaluate(NEXT_FRAME)  # the grid drops a key that Enter follows within one frame
        tab.keyboard.press("Enter")
        settle(tab)
    click(tab, "Save prices")


def test_a_server_is_connected_with_a_typed_key_priced_and_used(app, app_home, tab):
    workspace = Workspace(app_home)
    for spec in workspace.engines.list():
        workspace.engines.remove(spec.name)
    with ScriptedServer(key="hush-typed") as server:
        visit(tab, app, "models")
        tab.get_by_text("Other", exact=True).click()
        enter(tab, "Address", server.url)
        click(tab, "List models")
        tab.get_by_text("wants a key").wait_for()

        enter(tab, "Key", "hush-typed")
        click(tab, "List models")
        choose(tab, "Model", "scripted-large")
        click(tab, "Test and connect")
        tab.get_by_text("answered in").wait_for()
        assert "key held in memory" in main_text(tab)

        price_first_row(tab, "3", "7")
        tab.get_by_text("$3.00 in, $7.00 out").wait_for()
        assert load_prices(workspace.prices)[ENGINE].output == 7

        choose(tab, "Engine", ENGINE)
        tab.get_by_role("link", name="Users").click()
        click(tab, "Build it")
        click(tab, "Confirm and start")
        tab.get_by_role("link", name="Watch it being built").wait_for()
        assert not problems(tab)
    assert {seen.key for seen in server.requests} == {"hush-typed"}
    stored = [app_home / "server.log", *app_home.glob("workspace.*"), *app_home.glob("logs/*")]
    assert not any(b"hush-typed" in path.read_bytes() for path in stored)
