"""Continuing a model's run from the Runs page."""

import pytest
from streamlit.testing.v1 import AppTest

from components.common.text import plain
from core import planted
from core.domain import PACKAGE_DIR, EngineSpec, InvalidReply
from core.experiments.evaluation.spec import EvaluationSpec
from core.llm import Limits, Price, save_prices
from core.workspace import Workspace
from tests.components.test_models import click, enter, words
from tests.doubles.server import Say


@pytest.fixture
def spec(server, workspace, small, monkeypatch):
    workspace.datasets.install(small.folder, "small")
    monkeypatch.setattr(Workspace, "resume_in_background", Workspace.resume)
    engines = (server.spec(),)
    return EvaluationSpec(engines=engines, methods=("none",), tasks=("ranking",), users=2, runs=2)


def opened(page, **address):
    app = AppTest.from_file(str(PACKAGE_DIR / "app.py"), default_timeout=60)
    app.query_params.update({"dataset": "small"} | address)
    return app.switch_page(f"pages/{page}.py").run()


def test_resume_keeps_the_caps_until_they_are_raised_or_lifted(workspace, spec):
    save_prices(workspace.prices, [Price("compatible:scripted", 1, 2)])
    run = workspace.run(spec, "small", limits=Limits(max_cost=0.2, max_calls=1, concurrency=3))
    app = opened("runs")
    click(app, "Resume")
    assert [field.value for field in app.number_input] == [None, None, 3]
    assert any("Its cap is" in caption.value for caption in app.caption)
    app.number_input(key=f"resume-{run.id}-calls").set_value(2).run()
    click(app, "Confirm and start")
    assert workspace.runs.get(run.id).usage["calls"] == 2
    app = opened("runs")
    click(app, "Resume")
    app.checkbox(key=f"resume-{run.id}-no-cap").check().run()
    click(app, "Confirm and start")
    assert workspace.runs.get(run.id).status == "finished"


def test_the_sum_spent_outlives_its_runs(workspace, spec):
    workspace.runs.delete(workspace.run(spec, "small").id)
    assert "It has made 4 model calls" in words(opened("runs"))


@pytest.mark.parametrize("ticked", [False, True])
def test_reviews_are_sent_only_after_a_tick(workspace, server, spec, monkeypatch, ticked):
    for name, value in server.environment().items():
        monkeypatch.setenv(name, value)
    log = planted(users=12, items=120)
    workspace.datasets.add(log.events.assign(review="a secret"), log.items, name="shop")
    workspace.engines.add(EngineSpec("openai:scripted"))
    app = opened("profile", dataset="shop", engine="openai:scripted")
    click(app, "Build it")
    assert any("OpenAI" in caption.value for caption in app.caption)
    [tick] = [box for box in app.checkbox if "review texts" in box.label]
    tick.set_value(ticked).run()
    click(app, "Confirm and start")
    assert server.requests
    assert any("a secret" in seen.user for seen in server.requests) == ticked


def test_the_confirmation_offers_batches_at_half_price(workspace, server, spec):
    save_prices(workspace.prices, [Price("openai:scripted", 100, 200)])
    spec = spec.model_copy(update={"engines": (EngineSpec("openai:scripted"),)})
    run = workspace.run(spec, "small", limits=Limits(max_calls=1))
    half = workspace.estimate_rest(run.id, batch=True)
    app = opened("runs")
    click(app, "Resume")
    assert plain(half.sentence) not in [text.value for text in app.markdown]
    app.radio(key=f"resume-{run.id}-batch").set_value(True).run()
    assert plain(half.sentence) in [text.value for text in app.markdown]
    app.number_input(key=f"resume-{run.id}-calls").set_value(9).run()
    click(app, "Confirm and start")
    assert (workspace.runs.get(run.id).status, len(server.desk.submitted)) == ("finished", 2)


def test_unusable_answers_are_listed_by_reason_and_asked_for_again(workspace, server, spec):
    server.script.append(Say("No idea."))
    server.rule = lambda seen: "could not be used" in seen.user and Say("No idea.")
    run = workspace.run(spec, "small")
    server.rule = None
    app = opened("runs")
    [reasons] = [table.value for table in app.dataframe if "Reason" in table.value]
    assert reasons.to_numpy().tolist() == [
        [1, "it holds no complete JSON object", "compatible:scripted", "No idea."]
    ]
    click(app, "Ask again")
    click(app, "Confirm and start")
    mended = workspace.runs.get(run.id)
    assert (mended.status, mended.unusable, len(server.requests)) == ("finished", (), 6)
    assert mended.revision != run.revision


def test_the_models_page_sets_the_effort_and_says_when_a_model_ends(workspace, server, spec):
    app = opened("models")
    enter(app, "Model", "gpt-5.1")
    app.selectbox(key="new-reasoning").select("low").run()
    click(app, "Test and connect")
    assert server.requests[0].body["reasoning_effort"] == "low"
    assert "on 2027-04-01" in words(app)
    app.selectbox(key="reasoning-openai:gpt-5.1-low").select("high").run()
    assert [engine.reasoning for engine in workspace.engines.list()] == ["high"]


def test_a_page_can_ask_again_after_an_unusable_reply(workspace, server, spec):
    workspace.engines.add(server.spec())
    server.rule = lambda seen: Say("no answer")
    app = opened("decisions", engine=server.spec().name, method="none")
    click(app, "Ask the agent")
    assert "unusable" in words(app)
    server.rule = None
    click(app, "Ask again")
    assert "really chose" in words(app) and "unusable" not in words(app)


def test_a_profile_is_built_again_after_unusable_replies(workspace, server, spec):
    workspace.engines.add(server.spec())
    server.rule = lambda seen: Say("no answer")
    with pytest.raises(InvalidReply):
        workspace.lab("small", workspace.session()).profiler(server.spec()).profile("u1")
    server.rule = None
    app = opened("profile", engine=server.spec().name, user="u1")
    click(app, "Ask again")
    assert workspace.lab("small").profiler(server.spec()).profile("u1").traits
    assert not app.warning
