"""The Methods page, from a copy to a saved method that other pages offer."""

from pathlib import Path

from streamlit.testing.v1 import AppTest

from core.domain.wording import first_sentence
from core.experiments.evaluation.spec import EvaluationSpec
from core.workspace.methods import Methods

APP = Path(__file__).parents[2] / "app.py"


def opened(page, **params):
    app = AppTest.from_file(str(APP), default_timeout=120)
    app.query_params.update({"dataset": "small", **params})
    app.switch_page(f"pages/{page}.py").run()
    assert not app.exception and not app.error
    return app


def test_a_copy_is_edited_refused_mended_saved_and_offered(workspace, small):
    workspace.datasets.install(small.folder, "small")
    app = opened("methods", method="semantic")
    copy = app.text_area[0].value
    assert 'name = "my-semantic-1"' in copy

    app.text_area[0].set_value(copy.replace("Now decide", "{{ nonsense }}")).run()
    line = copy[: copy.index("Now decide")].count("\n") + 1
    assert f"line {line} " in app.error[0].value
    assert f"> {line:>3} | {{{{ nonsense }}}}, as this user." in app.code[0].value
    assert "save-method" not in [button.key for button in app.button]

    edited = copy.replace("Now decide", "Now choose")
    app.text_area[0].set_value(edited).run()
    assert "-Now decide, as this user.\n+Now choose, as this user." in app.code[0].value
    assert "reads no prompts" in app.info[0].value
    app.button(key="save-method").click().run()
    assert Methods(workspace).get("my-semantic-1").text == edited

    assert "Evaluate" in [button.label for button in app.button]
    fresh = opened("methods", method="semantic")
    fresh.text_area[0].set_value(copy).run()
    assert "There is a method called" in fresh.warning[0].value
    spec = EvaluationSpec(methods=("semantic", "my-semantic-1"), users=3, runs=1)
    assert (
        "my-semantic-1 finds" in first_sentence(workspace.run(spec, "small").summary["verdict"])[0]
    )

    compare = opened("compare", methods="semantic,my-semantic-1")
    assert "my-semantic-1" in compare.multiselect[0].value
    shown = " ".join(element.proto.body for element in compare.get("html"))
    assert "<h3>my-semantic-1</h3>" in shown and "A dot names another profile" in shown
