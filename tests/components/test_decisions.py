"""The pages about one user show what a run stored, and say when they show something else."""

import json

import pytest
from streamlit.testing.v1 import AppTest

from core import EvaluationSpec, ProfileSettings, StudySpec, Workspace
from core.domain import PACKAGE_DIR
from core.runs.scoring.results import records
from tests.doubles.server import ScriptedServer
from tests.workspace.test_stored_formats import FORMATS, old  # noqa: F401


@pytest.fixture
def folder():
    return FORMATS[0]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("browsed"))
    few = {"users": 2, "runs": 2}
    methods = ("unmapped", "apg", "swapped", "position-biased")
    space.run(
        EvaluationSpec(methods=methods, negatives="matched", fair_test=True, **few), "planted"
    )
    space.run(StudySpec(study="position", methods=("semantic",), **few), "planted")
    return space


@pytest.fixture
def opened(monkeypatch):
    def open_page(space, page, **params):
        monkeypatch.setenv("TRAITSCOPE_HOME", str(space.home))
        app = AppTest.from_file(str(PACKAGE_DIR / "app.py"), default_timeout=120)
        app.switch_page(f"pages/{page}.py")
        app.query_params.update({name: str(value) for name, value in params.items()})
        assert not app.run().exception
        assert not app.error
        return app

    return open_page


def drawn(app, name):
    found = [c.proto for c in app.get("bidi_component") if c.proto.component_name.endswith(name)]
    return json.loads(found[0].json) if found else None


def record(space, kind, fits):
    [run, *_] = (run for run in space.runs.list(kind) if not run.paid)
    user = space.runs.unit_names(run.id)[0]
    every = records(space.runs.unit(run.id, user), space.dataset_of(run))
    return next(filter(fits, every)), {"run": run.id, "user": user}


def picked(app):
    return {c["id"] for c in drawn(app, "explanation")["candidates"] if c["picked"]}


@pytest.mark.parametrize(
    ("method", "picks", "explained"),
    [
        ("apg", 5, True),
        ("unmapped", 1, True),
        ("swapped", 3, True),
        ("position-biased", 3, False),
        ("popularity", 1, False),
    ],
)
def test_an_address_opens_the_decision_that_was_scored(stored, opened, method, picks, explained):
    scored, place = record(
        stored,
        "evaluate",
        lambda r: (r.method, r.setting.picks, r.instance.run) == (method, picks, 1),
    )
    app = opened(stored, "decisions", method=method, picks=picks, instance=2, **place)
    candidates = drawn(app, "explanation")["candidates"]
    assert picked(app) == set(scored.decision.items)
    assert {c["id"] for c in candidates if c["real"]} == set(scored.instance.positives)
    assert any(c["bars"] for c in candidates) == explained


@pytest.mark.parametrize(
    ("named", "condition"), [("matched", ""), ("contemporary", "contemporary")]
)
def test_each_of_a_runs_two_tests_has_an_address(stored, opened, named, condition):
    scored, place = record(
        stored,
        "evaluate",
        lambda r: (r.method, r.setting.picks, r.condition) == ("apg", 3, condition),
    )
    shown = drawn(opened(stored, "decisions", condition=named, **place), "explanation")
    assert {c["id"] for c in shown["candidates"]} == {
        i.id for i in scored.instance.question.candidates
    }


def test_a_study_opens_at_its_condition(stored, opened):
    scored, place = record(stored, "study", lambda r: (r.method, r.condition) == ("semantic", "7"))
    app = opened(stored, "decisions", method="semantic", task="ranking", condition=7, **place)
    assert [c["id"] for c in drawn(app, "explanation")["candidates"]] == list(scored.decision.items)


def test_a_method_that_the_run_lacks_is_not_passed_off_as_stored(stored, opened):
    _, place = record(stored, "evaluate", bool)
    app = opened(stored, "decisions", method="recent", **place)
    assert any("no part of run" in caption.value for caption in app.caption)


def test_an_earlier_engines_run_is_shown_as_stored_and_not_explained(old, opened, monkeypatch):  # noqa: F811
    monkeypatch.setattr("core.engines.embedded.engine.VERSION", 10_000)
    scored, place = record(old, "evaluate", lambda r: (r.method, r.setting.picks) == ("apg", 3))
    versions = old.profiles.versions(old.runs.get(place["run"]).dataset)
    traits = [trait.text for trait in old.profiles.find(scored.profile).traits]

    app = opened(old, "decisions", **place)
    assert picked(app) == set(scored.decision.items)
    assert all("has changed since" in c["rest"] for c in drawn(app, "explanation")["candidates"])
    assert drawn(app, "heat")["version"] == scored.policy
    assert drawn(app, "editor") is None
    for page in ("users", "compare"):
        shown = " ".join(part.proto.body for part in opened(old, page, **place).get("html"))
        assert all(trait in shown for trait in traits)
    merged = json.dumps(drawn(opened(old, "profile", **place), "merge"), ensure_ascii=False)
    assert all(trait in merged for trait in traits)
    assert old.profiles.versions(old.runs.get(place["run"]).dataset) == versions

    today = opened(old, "decisions", again=True, **place)
    assert any(c["bars"] for c in drawn(today, "explanation")["candidates"])
    assert any("no part of run" in caption.value for caption in today.caption)


def test_a_model_explains_only_after_a_click_and_within_the_cap(workspace, opened):
    with ScriptedServer() as server:
        spec = EvaluationSpec(
            methods=("semantic",),
            tasks=("ranking",),
            users=1,
            runs=1,
            engines=(server.spec(),),
            profile=ProfileSettings(max_traits=1),
        )
        run, made = workspace.run(spec, "planted"), len(server.requests)
        app = opened(workspace, "decisions", run=run.id)
        assert len(drawn(app, "explanation")["candidates"]) == 10
        assert len(server.requests) == made

        app.number_input(key="explanation-ask-calls").set_value(3)
        assert app.button(key="explanation-ask").click().run().warning
        assert len(server.requests) == made + 3
        app.number_input(key="explanation-ask-calls").set_value(500)
        assert not app.button(key="explanation-ask").click().run().exception
        assert drawn(app, "explanation")["unit"] == "Places"
