import pytest

from core import Workspace
from core.domain import Forbidden, TraitscopeError
from core.experiments.audit.queue import ReviewQueue, start_free_audit
from core.experiments.audit.results import AuditSummary
from core.experiments.audit.spec import AuditSpec
from core.workspace.transfer.profiles import import_profiles
from tests.doubles.server import ScriptedServer


@pytest.fixture
def data(workspace, small):
    return workspace.datasets.install(small.folder, "small")


def test_accepting_in_bulk_is_all_or_nothing(workspace, data, tmp_path):
    (tmp_path / "p.csv").write_text("user,text\nu1,Logs in on Tuesdays. Logs out on Fridays.\n")
    import_profiles(workspace, tmp_path / "p.csv", "idle", "small")
    run = workspace.run(AuditSpec(method="idle", tasks=("ranking",)), data)
    summary = AuditSummary.model_validate(run.summary)
    assert summary.to_json() == run.summary

    stale = ReviewQueue(workspace, data, run, summary)
    first, second = stale.flagged_only("no-effect")
    stale.judge(second, "reject", second.text)
    with pytest.raises(TraitscopeError, match="no longer has"):
        stale.accept_all("no-effect")
    fresh = ReviewQueue(workspace, data, run, summary)
    assert fresh.waiting == [first]
    assert fresh.comparison().methods == ("idle", "idle-audited")


def test_a_demo_visitor_neither_starts_nor_cancels_an_audit(workspace, data):
    demo = Workspace(workspace.home, demo=True)
    assert start_free_audit(demo, AuditSpec(users=1), data) is None
    assert not demo.runs.list()
    preparing = demo.runs.create(kind="audit", title="Audit", spec={}, engines=("embedded",))
    with pytest.raises(Forbidden):
        demo.runs.cancel(preparing.id)


def test_an_audit_that_would_call_a_model_does_not_start_by_itself(workspace, data):
    with ScriptedServer() as server:
        assert start_free_audit(workspace, AuditSpec(users=1, engine=server.spec()), data) is None
    assert not workspace.runs.list("audit")
