"""The evaluate and bias pages, without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from core.domain import PACKAGE_DIR
from core.experiments.evaluation.spec import EvaluationSpec
from core.experiments.studies.designs import STUDIES
from core.experiments.studies.spec import StudySpec
from core.llm import Limits
from core.workspace import Workspace
from tests.doubles.server import Say, ScriptedServer
from tests.fixtures.contents import restore


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("pages"))
    small = {"methods": ["none", "semantic"], "users": 3, "runs": 1}
    for negatives in ("matched", "uniform"):
        space.run(
            EvaluationSpec(negatives=negatives, fair_test=negatives == "uniform", **small),
            "planted",
        )
    for name in STUDIES:
        space.run(StudySpec(study=name, **small | {"methods": ["semantic"], "users": 2}), "planted")
    return space


@pytest.fixture
def opened(monkeypatch):
    def open_page(space, page, **params):
        monkeypatch.setenv("TRAITSCOPE_HOME", str(space.home))
        app = AppTest.from_file(str(PACKAGE_DIR / "app.py"), default_timeout=120)
        app.switch_page(f"pages/{page}.py")
        app.query_params.update({"dataset": "planted"} | params)
        assert not app.run().exception
        return app

    return open_page


def test_a_metric_left_over_from_another_run_is_no_error(stored, opened):
    stored.run(EvaluationSpec(methods=["none"], tasks=["ranking"], users=2, runs=1), "planted")
    [latest, *_] = stored.runs.list("evaluate")
    try:
        assert not opened(stored, "evaluate", view="users", metric="overlap@5:10").error
        assert opened(stored, "evaluate", view="users", metric="mrr").error
    finally:
        stored.runs.delete(latest.id)


def words(app):
    return " ".join(element.proto.body for element in app.main.get("html"))


@pytest.mark.parametrize(
    ("view", "expected", "charts"),
    [
        ("scores", "what people really chose next", 1),
        ("gaps", "Tested on 3 of the", 1),
        ("ratings", "the smallest error", 3),
        ("slices", "too little to break down", 0),
        ("users", "the middle half of users", 1),
        ("tables", "Table 3: rate", 0),
        ("runs", "between the", 1),
    ],
)
def test_each_view_leads_with_its_sentence(stored, opened, view, expected, charts):
    app = opened(stored, "evaluate", view=view)
    assert not app.error
    assert expected in words(app) and "not an LLM" in words(app)
    assert len(app.get("plotly_chart")) == charts


def test_published_figures_are_marked_and_their_js_is_never_drawn(stored, opened):
    app = opened(stored, "evaluate", published="ml-1m", metrics="rating")
    figure = app.get("plotly_chart")[0].proto.spec
    assert "Published: gpt-4o-mini on ml-1m" in figure and "macro_js" not in figure


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_opens_from_its_run(stored, opened, name):
    [run] = (run for run in stored.runs.list("study") if run.spec["study"] == name)
    app = opened(stored, "bias", run=run.id)
    assert not app.error and app.get("plotly_chart")
    assert opened(stored, "bias", run=run.id, view="tables").dataframe
    if name != "passes":  # in which no agent decides
        assert len(opened(stored, "bias", run=run.id, view="users").dataframe[0].value) == 2
    assert run.title in words(app)
    assert any("immune by construction" in box.value for box in app.info) == (name == "position")


def test_an_unknown_choice_is_named_and_the_page_still_opens(stored, opened):
    app = opened(stored, "bias", study="order")
    assert "Valid choices" in app.error[0].value and app.get("plotly_chart")


def test_with_no_run_there_is_a_preview_and_nothing_is_stored(workspace, opened):
    app = opened(workspace, "bias", study="priors")
    assert "A preview" in words(app) and app.get("plotly_chart")
    assert workspace.runs.list() == []


def test_an_unfinished_run_shows_what_it_has_and_its_unusable_replies(workspace, opened):
    with ScriptedServer() as server:
        server.rule = lambda seen: Say("junk")
        spec = EvaluationSpec(
            methods=["none"], tasks=["ranking"], users=4, runs=1, engines=[server.spec()]
        )
        workspace.run(spec, "planted", limits=Limits(max_calls=4, concurrency=1))
    app = opened(workspace, "evaluate")
    warnings = " ".join(box.value for box in app.warning)
    assert "unfinished" in warnings and "2 of 2 replies were unusable" in warnings
    assert "Resume" in [button.label for button in app.button]


@pytest.mark.parametrize(("test", "drawn"), [(None, True), ("contemporary", False)])
def test_published_figures_go_beside_the_papers_test_alone(stored, opened, test, drawn):
    chosen = {"test": test} if test else {}
    app = opened(stored, "evaluate", published="ml-1m", metrics="discrimination", **chosen)
    assert ("Published: gpt-4o-mini" in app.get("plotly_chart")[0].proto.spec) == drawn


@pytest.mark.parametrize(
    ("preset", "negatives"), [("Quick run", "contemporary"), ("Paper's protocol", "uniform")]
)
def test_only_the_papers_protocol_asks_the_papers_test(
    workspace, opened, monkeypatch, preset, negatives
):
    offered = {}
    monkeypatch.setattr(
        "components.runs.view.launch",
        lambda label, spec, *_, **__: offered.update({label.replace("\\", ""): spec}),
    )
    assert "In the fair test" in words(opened(workspace, "evaluate"))
    [spec] = (spec for label, spec in offered.items() if preset in label.replace("\u2060", ""))
    assert (spec.negatives, spec.fair_test) == (negatives, False)


def test_an_older_run_is_still_the_papers_test_and_so_is_its_command(home, opened):
    old = restore(PACKAGE_DIR / "tests" / "fixtures" / "format-3", home)
    run = next(run for run in old.runs.list("evaluate") if run.spec["methods"] == ["none", "apg"])
    app = opened(old, "evaluate", dataset="games", run=run.id, view="tables")
    assert "among random items" in words(app)
    assert app.code[-1].value == run.command
    assert "--negatives uniform" in run.command


def test_the_route_ends_on_a_plain_answer(stored, opened):
    app = opened(stored, "evaluate", view="answer")
    assert "where guessing finds 30%" in words(app) and "tuned recommender" in words(app)
    assert "What it is not good for" in words(app)
    assert len(app.get("plotly_chart")) == 1
