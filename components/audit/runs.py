"""Opening an audit's review queue, and starting the first audit unasked."""

from core.experiments.audit.queue import ReviewQueue, start_free_audit
from core.experiments.audit.sections import AuditResults
from core.experiments.audit.spec import AuditSpec
from core.experiments.evaluation.spec import EvaluationSpec
from core.profiles import AUDITED, METHODS
from core.workspace import Run

from ..common.launch import unfinished, watch
from ..common.text import lead
from ..runs.form import RunForm
from ..runs.view import RunView, cached_results, open_run
from ..shell import demo
from ..shell.choices import Choices

_SMALL_COHORT = 20
_FREE_COHORT = 200
_UNDER_WAY = "Checking each trait against the user's history, the other traits and the cohort."


def open_audit(chosen: Choices) -> AuditResults | None:
    """Draw the Audit page's run view, and return the open audit's results."""
    runs = _audits(chosen)
    ids = {run.id for run in runs}
    view = RunView(_form(chosen), invitation=_no_audit(chosen), includes=lambda run: run.id in ids)
    results = open_run(chosen, view)
    if results is None and any(run.active for run in runs) and not demo.awaited(chosen, "audit"):
        lead(_UNDER_WAY)
    return results


def queue_of(chosen: Choices, results: AuditResults) -> ReviewQueue:
    """Open an audit's queue, with the reviews as they are now."""
    assert results.run, "an audit has no preview"
    return ReviewQueue(chosen.workspace, chosen.dataset, results.run, results.summary)


def audit_to_show(chosen: Choices) -> ReviewQueue | None:
    """Open the browsed or the latest audit's queue, for a page that has no run view of audits."""
    if demo.show_progress(chosen, "audit"):
        return None
    runs = _audits(chosen)
    if chosen.run and chosen.run.kind == "audit":
        runs = [chosen.run]
    shown = next((run for run in runs if run.done and not run.active), None)
    if runs and runs[0].active:
        if not shown:
            lead(_UNDER_WAY)
        watch(runs[0].id)
    elif runs and runs[0].resumable:
        unfinished(runs[0])
    elif not shown:
        lead(_no_audit(chosen))
    return queue_of(chosen, cached_results(chosen.workspace, shown)) if shown else None


def _no_audit(chosen: Choices) -> str:
    return f"No profile by {chosen.profile_engine.name} has been audited yet."


def _audits(chosen: Choices) -> list[Run]:
    """List the audits of the chosen engine's profiles. If there is none, try to start one."""
    every = chosen.workspace.runs.list("audit", chosen.dataset.fingerprint)
    browsed = chosen.run.id if chosen.run else None
    engine = chosen.profile_engine.name
    runs = [run for run in every if run.engines[0] == engine or run.id == browsed]
    if runs or demo.awaited(chosen, "audit"):
        return runs
    first = _start_first_audit(chosen)
    return [first] if first else []


def _start_first_audit(chosen: Choices) -> Run | None:
    """Start an audit that calls no model. For an LLM, it covers the evaluation being browsed."""
    spec = AuditSpec(engine=chosen.profile_engine, profile=chosen.settings, users=_SMALL_COHORT)
    if chosen.profile_engine.paid:
        if not (chosen.run and chosen.run.kind == "evaluate"):
            return None
        browsed = EvaluationSpec.model_validate(chosen.run.spec)
        spec = spec.model_copy(update={"users": browsed.users, "seeds": 0, "tasks": browsed.tasks})
    return start_free_audit(chosen.workspace, spec, chosen.dataset)


def _form(chosen: Choices) -> RunForm:
    """Describe the form. To keep the cost down, a paid audit starts with few users and one task."""
    paid = chosen.profile_engine.paid
    values = {
        "engine": chosen.profile_engine,
        "users": min(_SMALL_COHORT if paid else _FREE_COHORT, chosen.dataset.n_users),
        "tasks": (chosen.task,) if paid else (),
    }
    own_methods = [name for name in chosen.profiler().methods() if name not in METHODS]
    return RunForm("audit", values, hidden=("engine",), methods=[AUDITED, *own_methods])
