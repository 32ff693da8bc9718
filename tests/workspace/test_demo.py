import io
from dataclasses import replace

import pytest

from core import Reviews
from core.agents.what_if import what_if
from core.domain import EngineSpec, Forbidden, LimitReached
from core.experiments.demo import preparation
from core.experiments.demo.preparation import Preparation
from core.experiments.demo.runs import DemoRun, demo_runs, missing_runs
from core.experiments.evaluation.spec import EvaluationSpec
from core.experiments.profiling.spec import ProfileSpec
from core.experiments.psydybench.spec import DynamicsSpec
from core.experiments.studies.designs import STUDIES
from core.reports.stored import run_report
from core.tasks import make_instance
from core.workspace import Workspace
from core.workspace.transfer.profiles import import_profiles
from core.workspace.transfer.runs import export_run, import_run
from tests.doubles.server import ScriptedServer

FEW = DynamicsSpec(personas=30)
RUNS = [replace(run, spec=FEW) if run.is_for("dynamics") else run for run in demo_runs(2)]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory, small):
    """The demo's own runs, on little data. A visitor asks for the audit at once."""
    home = tmp_path_factory.mktemp("demo")
    Workspace(home).datasets.install(small.folder, "small")
    workspace = Workspace(home, demo=True)
    preparing = Preparation(workspace, workspace.datasets.open("small"), RUNS)
    preparing.hurry(preparing.pending("audit"))
    assert preparing.progress().doing == RUNS[0]
    preparing.wait()
    return workspace, preparing


def test_every_kind_of_run_is_computed_and_the_one_asked_for_comes_next(prepared):
    workspace, preparing = prepared
    runs = workspace.runs.list()[::-1]
    assert {run.status for run in runs} == {"finished"}
    kinds = [run.spec.get("study", run.kind) for run in runs]
    assert kinds == [
        "segments",
        "audit",
        "evaluate",
        *STUDIES,
        "simulate",
        "dynamics",
        "variability",
    ]
    assert (preparing.progress(), preparing.failures) == (None, [])
    assert Preparation(workspace, preparing.dataset, RUNS).progress() is None


def test_a_run_that_was_cut_off_is_continued_after_one_that_fails(prepared):
    workspace, earlier = prepared
    [audit] = workspace.runs.list("audit")
    workspace.runs.save(replace(audit, status="cancelled"))
    impossible = DemoRun("Profiling a stranger", ProfileSpec(users=("nobody",)))
    preparing = Preparation(workspace, earlier.dataset, [impossible, *RUNS])
    preparing.wait()
    [(failed, reason)] = preparing.failures
    assert failed == impossible and "nobody" in reason
    assert [(run.id, run.status) for run in workspace.runs.list("audit")] == [
        (audit.id, "finished")
    ]


def test_a_process_that_dies_leaves_no_page_waiting(workspace, small, monkeypatch):
    monkeypatch.setattr(preparation.worker, "__name__", "no_such_module")
    preparing = Preparation(workspace, small, RUNS[:2])
    preparing.wait()
    assert [failed for failed, _ in preparing.failures] == RUNS[:2]
    assert "logs/demo.log" in preparing.failures[0][1] and preparing.progress() is None
    assert "no_such_module" in (workspace.home / "logs" / "demo.log").read_text()


def test_every_kind_of_run_can_be_handed_over_and_reported(prepared, tmp_path):
    workspace, colleague = prepared[0], Workspace(tmp_path / "colleague")
    for run in workspace.runs.list():
        file = io.BytesIO()
        export_run(workspace, run.id, file)
        file.seek(0)
        assert import_run(colleague, file).run.summary == workspace.runs.get(run.id).summary
        assert 'class="figure"' in run_report(colleague, run.id)


def test_whatever_changes_or_pays_is_refused_behind_the_pages(prepared, tmp_path):
    workspace, _ = prepared
    profile = workspace.lab("small").profiler(EngineSpec()).profile("u1")
    file = tmp_path / "texts.csv"
    file.write_text("user,item,text\nu1,g1,Loves tea\n")
    with ScriptedServer() as server:
        paid = EvaluationSpec(users=1, engines=(server.spec(),))
        for attempt in (
            lambda: workspace.datasets.add(file, name="mine"),
            lambda: workspace.datasets.rename("small", "other"),
            lambda: workspace.datasets.describe("small", "Other words"),
            lambda: workspace.datasets.delete("small", force=True),
            lambda: import_profiles(workspace, file, "mine"),
            lambda: import_run(workspace, file),
            lambda: Reviews(workspace).review(profile, "t1", "reject"),
            lambda: Reviews(workspace).undo(profile.dataset, "audited:embedded", "u1"),
            lambda: workspace.runs.delete(workspace.runs.list()[0].id),
            lambda: workspace.engines.add(server.spec()),
            lambda: workspace.run(paid, "small"),
            lambda: workspace.start(paid, "small"),
        ):
            with pytest.raises(Forbidden, match="demo mode"):
                attempt()
        context = workspace.lab("small", workspace.session(keys={"COMPATIBLE_API_KEY": "k"}))
        with pytest.raises(LimitReached):
            context.profiler(server.spec()).profile("u1")
        assert not server.requests


def test_a_free_what_if_still_works(prepared, small):
    profiler = prepared[0].lab("small").profiler(EngineSpec())
    persona = profiler.cast("u1", "apg", "ranking").persona
    question = make_instance(small, "u1", "ranking").question
    blank = what_if(persona, {trait.id: None for trait in persona.traits})
    decide = profiler.engine.decide
    assert decide(blank, question).items != decide(persona, question).items


def test_a_quick_trial_does_not_stand_in_for_the_demos_run(workspace, small):
    workspace.datasets.install(small.folder, "small")
    spec = EvaluationSpec(methods=("none",), users=3, runs=1)
    workspace.run(spec, "small")
    smaller, larger = (DemoRun("", spec.model_copy(update={"users": n})) for n in (2, 4))
    assert missing_runs(workspace, small, [smaller, larger]) == [larger]
