from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from core.experiments.audit.spec import AuditSpec
from core.workspace.transfer.profiles import import_profiles
from tests.doubles.judges import IDIOM, import_ana, objecting
from tests.doubles.server import ScriptedServer

APP = Path(__file__).resolve().parents[2] / "app.py"
GUESS = "Is probably a <b>teenager</b>"


@pytest.fixture
def page(workspace, films, tmp_path):
    data = workspace.datasets.install(films.folder, "films")
    (tmp_path / "p.csv").write_text(f'user,text\nana,"Loves comedies\nLoves horror\n{GUESS}"\n')
    import_profiles(workspace, tmp_path / "p.csv", "mine", "films")
    workspace.run(AuditSpec(method="mine", tasks=("ranking",)), data)

    def opened(name="audit", **params):
        app = AppTest.from_file(str(APP), default_timeout=60)
        app.query_params.update({"dataset": "films", **params})
        app.switch_page(f"pages/{name}.py").run()
        assert not app.exception
        assert not app.error
        return app

    return opened


def words(app):
    return " ".join(element.proto.body for element in app.get("html"))


def click(app, label):
    next(button for button in app.button if button.label == label).click().run()


def test_the_queue_is_worked_through_and_undone(page, workspace, films):
    def traits():
        return [
            t.text
            for t in workspace.profiles.member(films.fingerprint, "mine-audited", "ana").traits
        ]

    app = page()
    assert "1 of 2 waiting" in words(app)
    assert "&lt;b&gt;teenager" in words(app)
    app.text_input[1].set_value("A guess")
    click(app, "Reject")
    assert traits() == ["Loves comedies", "Loves horror"]
    assert "rated 1" in words(app)

    click(app, "Rewrite")
    assert "new words" in app.error[0].value
    app.text_input[0].set_value("Hates horror")
    click(app, "Rewrite")
    assert traits() == ["Loves comedies", "Hates horror"]
    assert "Nothing here is waiting" in app.success[0].value

    app = page(view="reviews")
    assert app.dataframe[0].value["Note"].dropna().to_list() == ["A guess"]
    click(app, "Undo their latest review")
    assert traits() == ["Loves comedies", "Loves horror"]


def test_a_rewrite_is_audited_like_any_trait(page, workspace):
    app = page()
    app.text_input[0].set_value("Is probably a pregnant woman")
    click(app, "Rewrite")
    assert "Saved" in app.error[0].value
    workspace.run(AuditSpec(method="mine-audited", tasks=("ranking",)), "films")
    assert "Is probably a pregnant woman" in page().dataframe[0].value["Trait"].to_list()


def test_weak_flags_are_accepted_in_bulk(page, workspace, tmp_path):
    (tmp_path / "q.csv").write_text("user,text\nana,Logs in on Tuesdays. Logs out on Fridays.\n")
    import_profiles(workspace, tmp_path / "q.csv", "idle", "films")
    workspace.run(AuditSpec(method="idle", tasks=("ranking",)), "films")
    app = page(check="no-effect")
    click(app, "Accept 2 traits")
    assert "You have reviewed 2 of 2" in words(app)


def test_users_are_found_by_trait(page):
    app = page("segments", view="traits")
    assert len(app.get("plotly_chart")) == 2
    next(box for box in app.selectbox if box.label == "Trait").set_value("Drawn to Horror").run()
    assert app.dataframe[0].value["Trait"].to_list() == ["Loves horror"]


def test_the_demo_shows_the_queue_but_takes_no_review(page, monkeypatch):
    monkeypatch.setenv("TRAITSCOPE_DEMO", "1")
    monkeypatch.setenv("TRAITSCOPE_DEMO_DATASETS", "films")
    monkeypatch.setattr("components.shell.demo.preparation_of", lambda chosen: None)
    judging = [
        button for button in page().button if button.label in ("Accept", "Reject", "Rewrite")
    ]
    assert [button.disabled for button in judging] == [True] * 3


def test_a_judges_verdict_is_marked_and_its_prompt_opens(workspace, films, tmp_path):
    data = import_ana(workspace, films, tmp_path)
    with ScriptedServer() as server:
        server.rule = objecting
        workspace.run(AuditSpec(method="mine", tasks=("ranking",), judge=server.spec()), data)
    app = AppTest.from_file(str(APP), default_timeout=60)
    app.query_params.update({"dataset": "films", "check": "history"})
    app.switch_page("pages/audit.py").run()
    while "&lt;b&gt;comedies" not in words(app):
        click(app, "Accept")
    assert "A model&#x27;s verdict" in words(app)
    click(app, "The judge's prompt")
    assert any(IDIOM in shown.value for shown in app.code)
