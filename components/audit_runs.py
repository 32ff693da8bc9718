"""Which audit the page shows, and starting another."""

import streamlit as st

from core.audit import AuditSpec
from core.profiles import AUDITED, METHODS
from core.workspace import Run, Workspace

from .choices import Choices
from .handover import run_downloads
from .launch import launch, unfinished, watch
from .text import lead, plain, section

_FIRST_COHORT = 20


def audit_to_show(chosen: Choices) -> Run | None:
    """The run being browsed, or else the latest that has findings. One under way is shown too."""
    space = chosen.workspace
    runs = [
        run
        for run in space.runs.list("audit", chosen.dataset.fingerprint)
        if run.spec["engine"]["name"] == chosen.engine.name
    ]
    if chosen.run and chosen.run.kind == "audit":
        runs = [chosen.run]
    if not runs and not chosen.engine.prompted:
        runs = [space.start(_spec(chosen, _FIRST_COHORT), chosen.dataset)]
    shown = next((run for run in runs if run.done and not run.active), None)
    if runs and runs[0].active:
        if not shown:
            lead("Checking each trait against the user's history, the other traits and the cohort.")
        watch(runs[0].id)
    elif runs and runs[0].resumable:
        unfinished(runs[0])
    elif not shown:
        lead(f"No profile by {chosen.engine.name} has been audited yet.")
    if shown is None:
        return None
    run = _loaded(space, str(space.home), shown.id, shown.done, shown.status)
    return run if run.summary else None


@st.cache_resource(max_entries=8, show_spinner=False)
def _loaded(_space: Workspace, home: str, run_id: str, done: int, status: str) -> Run:
    return _space.runs.get(run_id)


def new_audit(chosen: Choices, shown: Run | None) -> None:
    section("Audit a cohort", "The users are those that an evaluation with the same seed draws.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        most = chosen.dataset.n_users
        start = _FIRST_COHORT if chosen.engine.prompted else 200
        users = st.number_input("Users", 1, most, min(start, most), 10, width=140)
        sets = [name for name in chosen.profiler().methods() if name not in METHODS]
        method = AUDITED
        if sets:
            method = st.selectbox(
                "Profiles",
                [AUDITED, *sets],
                format_func=lambda name: "apg, as reviewed" if name == AUDITED else name,
                width=200,
            )
        if shown:
            with st.container(horizontal=True, horizontal_alignment="right"):
                run_downloads(shown)
    if chosen.engine.prompted:
        st.caption(plain(f"To keep the cost down, effects are tested on {chosen.task} alone."))
    spec = _spec(chosen, users, method)
    if launch("Run the audit", spec, chosen.dataset, key="audit", primary=shown is None):
        st.query_params.pop("run", None)
        st.rerun()


def _spec(chosen: Choices, users: int, method: str = AUDITED) -> AuditSpec:
    tasks = (chosen.task,) if chosen.engine.prompted else ()
    return AuditSpec(
        method=method, users=users, tasks=tasks, engine=chosen.engine, profile=chosen.settings
    )
