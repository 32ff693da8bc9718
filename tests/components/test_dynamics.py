import json
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from components.dynamics import runs as dynamics_runs
from components.dynamics import variability as dynamics_variability
from core.domain import Unavailable
from core.experiments.psydybench.personas.population import seed_population
from core.experiments.psydybench.raters.references import reference_ratings
from core.experiments.psydybench.spec import DynamicsSpec
from core.experiments.variability.spec import VariabilitySpec
from core.llm import Limits
from core.workspace.storage.uploads import RatingsUpload, Uploads
from tests.doubles.server import Say
from tests.experiments.psydybench.conftest import quick  # noqa: F401

APP = Path(__file__).resolve().parents[2] / "app.py"


@pytest.fixture
def page(workspace, small, quick, monkeypatch):  # noqa: F811
    workspace.datasets.install(small.folder, "small")
    monkeypatch.setattr(
        dynamics_runs, "_EXAMPLE_SPEC", DynamicsSpec(personas=30, days=3, cultures=True)
    )
    monkeypatch.setattr(
        dynamics_variability, "_PREVIEW", VariabilitySpec(methods=("none",), users=3)
    )

    def opened(**params):
        app = AppTest.from_file(str(APP), default_timeout=90)
        app.query_params.update({"dataset": "small", **params})
        app.switch_page("pages/dynamics.py").run()
        assert not app.exception
        assert [error.value for error in app.error] == []
        return app

    return opened


def words(app):
    captions = [caption.value.replace("\\", "") for caption in app.caption]
    return " ".join([*(element.proto.body for element in app.get("html")), *captions])


@pytest.mark.parametrize(
    ("view", "sentence"),
    [
        ("scorecard", "times as much from day to day"),
        ("split", "clearly within 10 points"),
        ("effects", "in the same direction as real ones"),
        ("cultures", "national trends"),
        ("leaderboard", "not ranked among them"),
        ("variability", "times as much as the real user"),
    ],
)
def test_every_view_opens_with_a_picture_before_any_run(page, workspace, view, sentence):
    app = page(view=view)
    assert sentence in words(app)
    assert "not an LLM" in words(app)
    assert app.get("plotly_chart")
    assert not workspace.runs.list()


def test_an_uploaded_scorecard_opens_in_a_new_session(page, workspace):
    ratings = reference_ratings("white-noise", seed_population(20, 3)).to_csv().encode()
    key = Uploads(workspace.home).keep(RatingsUpload("mine", ratings))
    assert "Under the mine rater" in words(page(result="upload", file=key))
    [picker] = (box for box in page().selectbox if box.label == "Run")
    assert any("mine" in option for option in picker.options)
    with pytest.raises(Unavailable, match="Upload it again"):
        Uploads(workspace.home).get("missing")


def test_a_reference_is_marked_and_can_be_scored_the_published_way(page):
    app = page(rater="constant", scoring="published")
    assert "a reference, not an engine" in words(app)
    assert "never vary" in words(app)


def test_a_models_day_is_shown_as_text_with_its_failure(page, workspace, server):
    diary = json.dumps({"text": "<img src=x> was on my desk."})
    rated = []

    def rule(seen):
        if "text" in seen.schema["properties"]:
            return Say(diary)
        rated.append(seen)
        return Say("no") if len(rated) > 1 else None  # a rater with no usable reply is stopped

    server.rule, engine = rule, server.spec()
    spec = DynamicsSpec(personas=2, days=2, engines=(engine,), profile_engine=engine)
    run = workspace.run(spec, limits=Limits(concurrency=1))
    shown = words(page(run=run.id, persona="P0002", day="2"))
    assert "&lt;img src=x&gt; was on my desk." in shown
    assert "The reply was unusable" in shown
    assert "never varies" in page(view="leaderboard").dataframe[0].value.to_string()


def test_a_run_that_stopped_before_any_result_offers_to_resume(page, workspace, server):
    spec = DynamicsSpec(personas=2, days=2, engines=(server.spec(),))
    run = workspace.run(spec, limits=Limits(max_calls=0))
    app = page(result=run.id)
    assert "Resume" in [button.label for button in app.button]
    assert "Under the embedded rater" in words(app)
