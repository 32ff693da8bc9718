"""The simulate page, without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from benchmarks.known_arms import flatterer
from core.domain import PACKAGE_DIR
from core.experiments.evaluation.spec import EvaluationSpec
from core.experiments.simulation.starting import simulate
from core.workspace import Workspace
from core.workspace.transfer.runs import export_run, import_run


@pytest.fixture(scope="module")
def stored(tmp_path_factory, small):
    space = Workspace(tmp_path_factory.mktemp("simulate"))
    space.datasets.install(small.folder, "small")
    arms = {
        "content": "content",
        "rigged": flatterer(space.lab("small")),
        "*none*": lambda *_: [],
    }
    simulate(space, "small", arms, method="semantic", users=20, pages=3, rounds=2, control=False)
    return space


@pytest.fixture
def opened(monkeypatch, stored):
    def open_page(home=stored.home, **params):
        monkeypatch.setenv("TRAITSCOPE_HOME", str(home))
        app = AppTest.from_file(str(PACKAGE_DIR / "app.py"), default_timeout=120)
        app.switch_page("pages/simulate.py")
        app.query_params.update({"dataset": "small"} | params)
        assert not app.run().exception
        assert not app.error
        return app

    return open_page


def html(app):
    return " ".join(element.proto.body for element in app.get("html"))


@pytest.mark.parametrize("view", ["verdict", "pairs", "metrics", "segments", "rounds"])
def test_every_view_draws(opened, view):
    app = opened(view=view)
    assert app.get("plotly_chart")


def test_the_advice_never_rests_on_an_arm_without_users(opened):
    app = opened()
    assert "Keep Similar content" in html(app) and "rigged" in html(app)
    assert "share no user" in app.warning[0].value


def test_one_click_on_a_pick_explains_it(opened):
    app = opened(view="replay")
    assert "No page was served" in html(app)
    next(button for button in app.button if "Why?" in button.label).click().run()
    assert not (app.exception or app.error)
    assert "helped most by the trait" in html(app)


def test_a_later_round_shows_what_is_remembered(opened):
    app = opened(view="replay", other="content", round="2")
    assert html(app).count("Remembers: Round 1: ") == 2


def test_the_sidebar_names_the_user_who_is_replayed(opened, stored, small):
    [run] = stored.runs.list("simulate")
    tested = stored.runs.unit_names(run.id)
    outsider = next(user for user in small.user_ids(range(small.n_users)) if user not in tested)
    app = opened(view="replay", user=outsider)
    users = {box.label: box.value for box in app.selectbox}
    assert users["User"] == users["User in this test"] and users["User"] in tested


def test_an_imported_runs_dataset_says_what_it_lacks_and_where_to_go(opened, stored, tmp_path):
    run = stored.run(EvaluationSpec(methods=("none",), users=2, runs=1), "small")
    colleague = Workspace(tmp_path / "colleague")
    export_run(stored, run.id, tmp_path / "run.zip")
    import_run(colleague, tmp_path / "run.zip")
    app = opened(home=colleague.home)
    assert "holds only that run" in html(app)
    assert "Import the whole log" in [link.proto.label for link in app.get("page_link")]
