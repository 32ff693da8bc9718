from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from components.common.remedies import for_page
from core.datasets import Upload
from core.domain import Advice, Remedy
from tests.datasets.logs import as_csv

APP = str(Path(__file__).parents[2] / "app.py")


@pytest.fixture
def page(workspace):
    workspace.datasets.add(Upload("log.csv", b"user,item\nu,a\nu,b\n"), name="log")

    def page(**params):
        app = AppTest.from_file(APP, default_timeout=60).switch_page("pages/data.py")
        app.query_params.update({"dataset": "log"} | params)
        return app.run()

    return page


def labelled(elements, label):
    return next(element for element in elements if element.label.startswith(label))


def test_a_tiny_log_without_ratings_is_explained(page):
    app = page()
    assert not app.error and "It gives their profile" in app.info[0].value
    assert any("Unavailable" in element.proto.body for element in app.get("html"))


def test_deleting_warns_when_runs_depend_on_the_dataset(page, workspace):
    fingerprint = workspace.datasets.open("log").fingerprint
    workspace.runs.create(kind="profile", title="", spec={}, dataset=fingerprint)
    app = labelled(page().button, "Delete").click().run()
    assert "1 run depends" in app.warning[0].value


def test_an_existing_name_is_replaced_only_when_ticked(page, workspace, tmp_path):
    (tmp_path / "log.csv").write_text(as_csv(), encoding="utf-8")
    app = page(view="import")
    labelled(app.text_input, "Or a file").set_value(str(tmp_path / "log.csv")).run()
    labelled(app.button, "Import").click().run()
    assert "already a dataset" in app.error[0].value
    assert workspace.datasets.open("log").n_events == 2
    labelled(app.checkbox, "Replace").check()
    labelled(app.button, "Import").click().run()
    assert workspace.datasets.open("log").n_events == 5


def test_returns_are_left_out_and_counted_unless_kept(page, workspace, tmp_path):
    rows = "u,a,2,x\nu,b,-1,x\nv,a,1,x\n"
    (tmp_path / "shop.csv").write_text(f"user,item,quantity,till\n{rows}", encoding="utf-8")
    app = page(view="import")
    labelled(app.text_input, "Or a file").set_value(str(tmp_path / "shop.csv")).run()
    shown = " ".join(element.proto.body for element in app.get("html"))
    assert "Dropped 1 event: no choice" in shown and "Not used: till" in shown
    labelled(app.checkbox, "Keep rows").check().run()
    labelled(app.button, "Import").click().run()
    assert workspace.datasets.open("shop").report.balance == "3 read, all kept"


def test_messages_name_the_controls_instead_of_the_flags():
    advice = Advice.of(
        "A title says: set --keep-all.",
        Remedy.columns("If so", time="Date Read", user="none"),
        Remedy("keep_all", True),
    )
    assert str(advice).endswith("set --columns 'time=Date Read,user=none'. Set --keep-all.")
    assert for_page(advice) == (
        "A title says: set --keep-all. If so, choose “Date Read” as the Time and “One person” as "
        "the User. Tick “Keep rows that are no choice”."
    )
