"""The Segments page's view of a new item, without a browser."""

from streamlit.testing.v1 import AppTest

from core import Workspace
from core.domain import PACKAGE_DIR


def test_a_typed_item_is_tested_and_shown_with_its_warning(workspace, small, monkeypatch):
    workspace.datasets.install(small.folder, "small")
    monkeypatch.setattr(Workspace, "start", Workspace.run)
    app = AppTest.from_file(str(PACKAGE_DIR / "app.py"), default_timeout=120)
    app.switch_page("pages/segments.py")
    app.query_params.update({"dataset": "small", "view": "new-item"})
    app.run().text_input(key="form-title").set_value("<b>Dragon</b> *Derby*")
    app.multiselect(key="form-categories-small").set_value(["Racing"])
    app.selectbox(key="form-concept--small-embedded-method").set_value("recagent")
    app.number_input(key="form-concept--small-embedded-users").set_value(3).run()
    app.button(key="start-concept").click().run()

    assert not (app.exception or app.error)
    [run] = (workspace.runs.get(run.id) for run in workspace.runs.list("concept"))
    assert (run.done, run.spec["items"][0]["categories"]) == (3, ["Racing"])
    page = "".join(element.proto.body for element in app.get("html"))
    assert f"&lt;b&gt;Dragon&lt;/b&gt; *Derby*” {run.results[0]['share']:.0%} of the time" in page
    assert app.warning[0].value.startswith("Do not rely on this")
