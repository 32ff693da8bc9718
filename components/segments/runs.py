"""Which segments the pages show, starting a new grouping, and a segment as a run's cohort."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.domain import Profile, method_name
from core.domain.wording import count
from core.experiments.segments.grouping import UNPLACED, assign
from core.experiments.segments.results import SegmentsSummary
from core.experiments.segments.spec import SegmentsSpec
from core.experiments.segments.stored import as_cohort, groupable_methods, segments_of_run
from core.experiments.segments.tastes import TasteReader
from core.runs.cohort import Rule, UserList
from core.workspace import Run, Workspace

from ..common.launch import launch, unfinished, watch
from ..common.text import lead
from ..shell import address
from ..shell.choices import Choices

_RULES: dict[Rule, str] = {
    "qualified": "those who qualify",
    "everyone": "everyone",
    "longest": "long histories first",
}


@dataclass(frozen=True)
class Shown:
    run: Run
    summary: SegmentsSummary


def _own_runs(chosen: Choices) -> list[Run]:
    runs = chosen.workspace.runs.list("segments", chosen.dataset.fingerprint)
    return [run for run in runs if run.engines[0] == chosen.profile_engine.name]


def _load(chosen: Choices, run: Run, method: str = "") -> Shown:
    space = chosen.workspace
    return Shown(run, _summary(space, str(space.home), run.id, run.revision, method))


@st.cache_resource(max_entries=8, show_spinner="Grouping the run's profiles")
def _summary(
    _space: Workspace, home: str, run_id: str, revision: object, method: str
) -> SegmentsSummary:
    return segments_of_run(_space, run_id, method)


def known_segments(chosen: Choices) -> Shown | None:
    """For other pages: those last seen on the Segments page for this run, or else the latest."""
    run, seen = chosen.run, st.session_state.get("segments-seen", {})
    if run and not run.active and (run.kind == "segments" or run.id in seen) and run.done:
        return _load(chosen, run, seen.get(run.id, ""))
    latest = next((run for run in _own_runs(chosen) if run.status == "finished"), None)
    return _load(chosen, latest) if latest else None


def segment_of(
    chosen: Choices, shown: Shown | None, profile: Profile | None
) -> tuple[str | None, str]:
    """The id of the user's segment, and the words for it. One not grouped gets the nearest."""
    if not (shown and shown.summary.structure.real):
        return None, ""
    summary = shown.summary
    segment, relation = summary.segment_of(chosen.user), "is in"
    if not segment and profile and summary.centres:
        nearest = assign(profile, summary.centres, TasteReader(chosen.context().reader))
        segment = next((s for s in summary.segments if s.id == nearest), None)
        relation = "is closest to"
    if not segment or segment.id == UNPLACED:
        return None, ""
    return segment.id, f"{relation} the segment “{segment.name}”"


def segments_to_show(chosen: Choices) -> Shown | None:
    """The browsed run's, or else the latest. A grouping under way is shown too."""
    run = chosen.run
    runs = [run] if run and groupable_methods(run) else _own_runs(chosen)
    shown = next((run for run in runs if run.done and not run.active), None)
    if runs and runs[0].active:
        watch(runs[0].id)
    elif runs and runs[0].resumable:
        unfinished(runs[0])
    elif not shown:
        lead("Nobody is grouped yet. Build some users' profiles to see which kinds there are.")
    if shown is None:
        return None
    method = address.read("method", groupable_methods(shown))
    st.session_state.setdefault("segments-seen", {})[shown.id] = method
    return _load(chosen, shown, method)


def new_grouping(chosen: Choices, opened: bool) -> None:
    panel = st.expander("Group a cohort", opened, key=f"new-segments-{opened}", on_change="rerun")
    if not panel.open:
        return
    most = chosen.dataset.n_users
    methods = sorted(set(chosen.profiler().methods()) - {"none"}, key=lambda m: (m != "apg", m))
    with panel:
        with st.container(horizontal=True):
            users = st.number_input("Users", 1, most, min(200, most), 50)
            method = st.selectbox("Profiles", methods, format_func=method_name)
            cohort = cohort_picker(chosen, "everyone")
        spec = SegmentsSpec(
            users=users,
            method=method,
            cohort=cohort,
            seed=chosen.settings.seed,
            engine=chosen.profile_engine,
            profile=chosen.settings,
        )
        if launch("Find the segments", spec, chosen.dataset, key="segments"):
            for name in ("run", "method", "segment"):
                st.query_params.pop(name, None)
            st.rerun()


def cohort_picker(chosen: Choices, default: Rule = "qualified", **options: Any) -> Rule | UserList:
    """Whom a run draws its users from: by a rule, or from a segment."""
    cohorts: dict[str, Rule | UserList] = {
        _RULES[rule]: rule for rule in (default, "qualified", "everyone")
    }
    if shown := known_segments(chosen):
        for segment in shown.summary.segments:
            label = f"{segment.name} ({count(len(segment.users), 'user')})"
            cohorts[label] = as_cohort(shown.run, shown.summary, segment)
    return cohorts[st.selectbox("Drawn from", list(cohorts), **options)]
