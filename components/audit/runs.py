"""Which audit the page shows, and starting another."""

from typing import Any

import streamlit as st

from core.domain import EngineSpec, method_name
from core.experiments.audit.queue import ReviewQueue, start_free_audit
from core.experiments.audit.results import AuditSummary
from core.experiments.audit.spec import AuditSpec
from core.experiments.evaluation.spec import EvaluationSpec
from core.profiles import AUDITED, METHODS
from core.workspace import Run, Workspace

from ..common.launch import launch, unfinished, watch
from ..common.text import lead, plain
from ..segments.runs import cohort_picker
from ..shell.choices import Choices

_FIRST_COHORT = 20


def audit_to_show(chosen: Choices) -> ReviewQueue | None:
    """The run being browsed, or else the latest that has findings. One under way is shown too."""
    space, engine = chosen.workspace, chosen.profile_engine
    audits = space.runs.list("audit", chosen.dataset.fingerprint)
    runs = [run for run in audits if run.engines[0] == engine.name]
    if chosen.run and chosen.run.kind == "audit":
        runs = [chosen.run]
    if not runs and (first := _first_audit(chosen)):
        runs = [first]
    shown = next((run for run in runs if run.done and not run.active), None)
    if runs and runs[0].active:
        if not shown:
            lead("Checking each trait against the user's history, the other traits and the cohort.")
        watch(runs[0].id)
    elif runs and runs[0].resumable:
        unfinished(runs[0])
    elif not shown:
        lead(f"No profile by {engine.name} has been audited yet.")
    if shown is None:
        return None
    run, summary = _loaded(space, str(space.home), shown.id, shown.revision)
    return ReviewQueue(space, chosen.dataset, run, summary) if summary else None


@st.cache_resource(max_entries=8, show_spinner=False)
def _loaded(
    _space: Workspace, home: str, run_id: str, revision: object
) -> tuple[Run, AuditSummary | None]:
    run = _space.runs.get(run_id)
    return run, AuditSummary.model_validate(run.summary) if run.summary else None


def new_audit(chosen: Choices, opened: bool) -> None:
    panel = st.expander("Audit a cohort", expanded=opened, key="new-audit", on_change="rerun")
    if not panel.open:
        return
    paid, most = chosen.profile_engine.paid, chosen.dataset.n_users
    own = [name for name in chosen.profiler().methods() if name not in METHODS]
    with panel:
        with st.container(horizontal=True):
            users = st.number_input(
                "Users",
                1,
                most,
                min(_FIRST_COHORT if paid else 200, most),
                10,
                help="The users that an evaluation with the same seed draws.",
            )
            method = st.selectbox(
                "Profiles",
                [AUDITED, *own],
                format_func=method_name,
            )
            seeds = st.number_input(
                "Other seeds", 0, 10, 2, help="More builds of each profile, to test stability."
            )
            judge = _judge(chosen)
            cohort = cohort_picker(chosen, "longest")
        if paid:
            st.caption(plain(f"To keep the cost down, effects are tested on {chosen.task} alone."))
        tasks = (chosen.task,) * paid
        spec = _spec(
            chosen, users=users, method=method, seeds=seeds, tasks=tasks, judge=judge, cohort=cohort
        )
        if launch("Run the audit", spec, chosen.dataset, key="audit"):
            st.query_params.pop("run", None)
            st.rerun()


def _judge(chosen: Choices) -> EngineSpec | None:
    models = {spec.name: spec for spec in chosen.workspace.engines.list() if spec.prompted}
    name = st.selectbox(
        "Judge",
        list(models),
        index=None,
        placeholder="None: free checks only" if models else "Add one on the Models page",
        disabled=not models,
        help="A language model that also reads each profile against the user's training events, "
        "in one call a profile. It can check wordings that the free checks cannot.",
    )
    return models[name] if name else None


def _first_audit(chosen: Choices) -> Run | None:
    """One that calls no model: for an LLM, of the profiles of the evaluation being browsed."""
    if not chosen.profile_engine.paid:
        spec = _spec(chosen, users=_FIRST_COHORT)
    elif chosen.run and chosen.run.kind == "evaluate":
        browsed = EvaluationSpec.model_validate(chosen.run.spec)
        spec = _spec(chosen, users=browsed.users, seeds=0, tasks=browsed.tasks)
    else:
        return None
    return start_free_audit(chosen.workspace, spec, chosen.dataset)


def _spec(chosen: Choices, **options: Any) -> AuditSpec:
    return AuditSpec(engine=chosen.profile_engine, profile=chosen.settings, **options)
