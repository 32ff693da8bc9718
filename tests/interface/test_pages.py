"""Every page opens by its address, with and without a run, and gives the run's verdict."""

import json
import time
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from tests.interface.project import IMPORT_SHOP, STUDIES, Project
from tests.interface.reading import headline, words

APP = Path(__file__).resolve().parents[2] / "app.py"

ONE_USER = ("users", "profile", "decisions", "compare")
MANY_USERS = ("segments", "evaluate", "bias", "simulate", "dynamics", "audit")
WORKSPACE = ("data", "methods", "models", "runs")

# Where each kind of run shows its verdict. `{}` stands for the run's id.
RESULTS = {
    "evaluate": "evaluate?run={}",
    **{name: f"bias?study={name}&run={{}}" for name in STUDIES},
    "variability": "dynamics?view=variability&run={}",
    "audit": "audit?run={}",
    "segments": "segments?run={}",
    "concept": "segments?view=new-item&concept={}",
    "simulate": "simulate?run={}",
    "dynamics": "dynamics?result={}",
}

OTHER_VIEWS = {
    "segments": ("map", "traits"),
    "simulate": ("metrics", "segments", "rounds", "replay"),
    "dynamics": ("split", "effects", "cultures", "leaderboard"),
    "audit": ("queue", "reviews"),
}


# The fields of Streamlit's elements that hold text for the reader.
TEXT_FIELDS = ("body", "code_text", "label")


@pytest.fixture(scope="module")
def second_project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("without-runs"))
    project.write_samples()
    project.json(IMPORT_SHOP)
    return project


@pytest.fixture
def without_runs(second_project):
    """A project with no runs. Any that a page starts, as Audit does, is stopped and deleted."""
    yield second_project
    for run in second_project.json("runs list")["runs"]:
        second_project.run(f"runs cancel {run['id']}")
        deadline = time.monotonic() + 120
        while second_project.json(f"runs show {run['id']}")["status"] in ("queued", "running"):
            assert time.monotonic() < deadline, "the cancelled run never stopped"
            time.sleep(0.2)
        second_project.json(f"runs delete {run['id']}")


def open_address(project, address):
    """Open an address such as `profile?user=u1` on the dataset `shop`."""
    page, _, query = address.partition("?")
    app = AppTest.from_file(str(APP), default_timeout=120)
    app.switch_page(f"pages/{page}.py")
    app.query_params.update({"dataset": "shop"} | dict(parse_qsl(query)))
    with project.entered():
        app.run()
    assert [exception.message for exception in app.exception] == []
    return app


def read_page(project, address):
    """The words on a page, whichever elements hold them. The page must show no error."""
    app = open_address(project, address)
    assert [error.value for error in app.error] == []
    texts = []
    for element in app.main:
        proto = getattr(element, "proto", None)
        texts += [getattr(proto, field, "") for field in TEXT_FIELDS]
        if data := getattr(proto, "json", ""):  # what a custom component draws
            texts.append(json.dumps(json.loads(data), ensure_ascii=False))
    return " ".join(filter(None, map(words, texts)))


@pytest.mark.parametrize("page", ONE_USER + MANY_USERS + WORKSPACE)
def test_a_page_opens_without_runs(without_runs, page):
    assert read_page(without_runs, page)


@pytest.mark.parametrize("kind", RESULTS)
def test_a_run_s_page_gives_its_verdict(shared, finished, kind):
    run = finished(kind)
    assert headline(run) in read_page(shared, RESULTS[kind].format(run["id"]))


@pytest.mark.parametrize(
    ("kind", "view"), [(kind, view) for kind, views in OTHER_VIEWS.items() for view in views]
)
def test_a_run_s_other_views_open(shared, finished, kind, view):
    address = RESULTS[kind].format(finished(kind)["id"])
    assert read_page(shared, f"{address}&view={view}")


@pytest.mark.parametrize("page", ONE_USER + WORKSPACE)
def test_the_other_pages_open_on_a_stored_run(shared, finished, page):
    assert read_page(shared, f"{page}?run={finished('evaluate')['id']}")


def test_the_runs_page_details_a_run(shared, finished):
    run = finished("simulate")
    assert words(run["command"]) in read_page(shared, f"runs?show={run['id']}")


def test_the_profile_page_shows_the_command_s_traits(shared):
    traits = shared.json("profile --dataset shop --user u4")["traits"]
    shown = read_page(shared, "profile?user=u4")
    assert traits
    for trait in traits:
        assert words(trait["text"]) in shown


def test_the_decisions_page_gives_the_command_s_explanation(shared):
    explained = shared.json("explain --dataset shop --user u4 --task ranking --instance 2")
    assert headline(explained) in read_page(shared, "decisions?user=u4&task=ranking&instance=2")


def test_an_unknown_value_in_an_address_is_reported(shared):
    app = open_address(shared, "users?task=juggling")
    assert any("juggling" in alert.value for alert in [*app.error, *app.warning])
