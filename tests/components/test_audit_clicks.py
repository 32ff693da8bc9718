"""A second click, which reaches the server before the page has been redrawn."""

import pytest
from streamlit.testing.v1 import AppTest

from core import AuditSpec, Reviews, import_profiles
from core.domain import PACKAGE_DIR
from core.experiments.audit.queue import ReviewQueue
from core.experiments.audit.results import AuditSummary


@pytest.fixture
def audit(workspace, small, tmp_path):
    data = workspace.datasets.install(small.folder, "small")
    (tmp_path / "p.csv").write_text("user,text\nu1,Logs in on Tuesdays. Logs out on Fridays.\n")
    import_profiles(workspace, tmp_path / "p.csv", "idle", "small")
    run = workspace.run(AuditSpec(method="idle", tasks=("ranking",)), data)
    return lambda: ReviewQueue(workspace, data, run, AuditSummary.model_validate(run.summary))


def button(app, label):
    return next(found for found in app.button if found.label == label)


def test_a_repeated_click_neither_fails_nor_hides_undo_nor_undoes_twice(audit, workspace, small):
    def standing():
        history = Reviews(workspace).history(small.fingerprint, "idle-audited")
        return sum(not made.undone for made in history)

    app = AppTest.from_file(str(PACKAGE_DIR / "app.py"), default_timeout=60)
    app.query_params["dataset"] = "small"
    app.switch_page("pages/audit.py").run()
    first = audit().waiting[0]
    audit().judge(first, "reject", first.text)  # the first click, whose rerun is cut short
    button(app, "Reject").click().run()
    assert not app.error and standing() == 1

    button(app, "Reject").click().run()
    app.run()
    audit().undo("u1")  # likewise
    button(app, "Undo").click().run()
    assert not app.error and standing() == 1
    assert "Undo" not in [found.label for found in app.button]
