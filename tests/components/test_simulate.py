"""The simulate page, without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from benchmarks.known_arms import flatterer
from core.domain import PACKAGE_DIR
from core.experiments.simulation.starting import simulate
from core.workspace import Workspace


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
    def open_page(**params):
        monkeypatch.setenv("TRAITSCOPE_HOME", str(stored.home))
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
