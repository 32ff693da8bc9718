from dataclasses import asdict
from datetime import date

import pytest
from streamlit.testing.v1 import AppTest

from core.domain import PACKAGE_DIR, EngineSpec, TraitscopeError
from core.llm import Price, edited_prices
from tests.doubles.server import Fail, Say, ScriptedServer


@pytest.fixture
def page(server, workspace, small):
    workspace.datasets.install(small.folder, "small")

    def opened(**secrets):
        app = AppTest.from_file(str(PACKAGE_DIR / "app.py"), default_timeout=60)
        app.query_params["dataset"] = "small"
        app.secrets.update(secrets)
        return app.switch_page("pages/models.py").run()

    return opened


def words(app):
    shown = [element.proto.body for kind in ("html", "info", "error") for element in app.get(kind)]
    return " ".join(shown).replace("\\", "").replace("\u2060", "")


def click(app, label):
    next(button for button in app.button if button.label == label).click().run()


def enter(app, label, text):
    next(field for field in app.text_input if field.label == label).input(text).run()


def test_a_test_says_what_the_model_rejected(page, server, workspace):
    server.rule = lambda seen: "temperature" in seen.body and Fail(400, "no temperature")
    app = page()
    assert "No language model is connected" in words(app)
    enter(app, "Model", " <b>mine ")
    click(app, "Test and connect")
    assert "It takes no temperature" in words(app)
    assert "&lt;b&gt;mine" in words(app)
    assert "price unknown" in words(app)
    assert workspace.engines.list() == [EngineSpec("openai:<b>mine")]

    server.rule = lambda seen: Say("Hello!")
    click(app, "Test")
    assert "its reply could not be used" in words(app)
    click(app, "Use")
    click(app, "Remove")
    assert (workspace.engines.list(), list(app.error)) == ([], [])


def test_a_model_that_does_not_work_is_not_connected(page, server, workspace):
    server.script.append(Fail(404, "no such model", "model_not_found"))
    app = page()
    click(app, "Test and connect")
    assert "Name a model first" in words(app)
    enter(app, "Model", "typo")
    click(app, "Test and connect")
    assert "does not know the model 'typo'" in words(app)
    assert workspace.engines.list() == []


def test_no_key_follows_a_typed_address(page, server):
    app = page(OPENAI_API_KEY="from-secrets", COMPATIBLE_API_KEY="unbound")
    enter(app, "Model", "m")
    click(app, "Test and connect")
    assert "key from secrets" in words(app)
    app.pills[0].select("Other").run()
    with ScriptedServer() as other:
        for address, key in ((server.url, "typed"), (other.url, "")):
            enter(app, "Address", address)
            enter(app, "Key", key)
            enter(app, "Model", "m")
            click(app, "Test and connect")
    assert [s.key for s in server.requests + other.requests] == ["from-secrets", "typed", "none"]


def test_the_demo_can_connect_and_test_nothing(page, workspace, monkeypatch):
    workspace.engines.add(EngineSpec("openai:m"))
    monkeypatch.setenv("TRAITSCOPE_DEMO", "1")
    monkeypatch.setenv("TRAITSCOPE_DEMO_DATASETS", "small")
    monkeypatch.setattr("components.shell.demo.preparation_of", lambda chosen: None)
    app = page()
    assert "switched off in demo mode" in words(app)
    assert {button.label for button in app.main.button} == {"Use", "In use"}
    assert not app.main.text_input


def test_a_damaged_price_table_is_named_and_the_page_still_works(page, workspace):
    workspace.prices.write_text("engine,input,output\nopenai:m,cheap,1\n")
    app = page()
    assert "The row 'openai:m' of the price table" in words(app)
    assert "Connect a model" in words(app)


def test_only_an_edited_price_is_dated_today():
    old = {name: Price(name, 1, 2, as_of="2020-01-01") for name in ("openai:a", "openai:b")}
    rows = [asdict(old["openai:a"]), asdict(old["openai:b"]) | {"input": 0}]
    empty = dict.fromkeys(rows[0]) | {"engine": "openai:c"}
    saved = edited_prices([*rows, empty], old)
    assert [price.as_of for price in saved] == ["2020-01-01", date.today().isoformat()]
    with pytest.raises(TraitscopeError, match="needs both prices"):
        edited_prices([*rows, empty | {"input": 1}], old)


def test_anthropics_workspace_can_be_typed_and_cleared(page, server):
    app = page(ANTHROPIC_WORKSPACE_ID="wrkspc_secrets")
    app.pills[0].select("Anthropic").run()
    for typed in (" wrkspc_typed ", ""):
        enter(app, "Workspace ID", typed)
        enter(app, "Model", "m")
        click(app, "Test and connect")
    sent = [seen.headers["anthropic-workspace-id"] for seen in server.requests]
    assert sent == ["wrkspc_typed", "wrkspc_secrets"]
