"""The segments that other pages know of: to name a user's segment, or to draw a cohort from one."""

from datetime import UTC, datetime
from functools import partial
from typing import Any, TypeAlias

import streamlit as st

from core.domain import Profile
from core.domain.wording import count
from core.experiments.segments.grouping import UNPLACED, assign
from core.experiments.segments.results import SegmentsSummary
from core.experiments.segments.spec import SegmentsSpec
from core.experiments.segments.stored import as_cohort, segments_of_run
from core.experiments.segments.tastes import TasteReader
from core.runs.cohort import Period, Rule, UserList
from core.workspace import Run, Workspace
from core.workspace.results import Results

from ..common.kept import kept
from ..shell.choices import Choices

SegmentResults: TypeAlias = Results[SegmentsSpec, SegmentsSummary]
_SEEN = "segments-seen"
_RULES: dict[Rule, str] = {
    "qualified": "those who qualify",
    "everyone": "everyone",
    "longest": "long histories first",
}
_PERIODS = {"those active since a date": "active", "those new since a date": "new"}


def segments_of(space: Workspace, run: Run, method: str = "") -> SegmentResults:
    """Group one method's profiles in a run of any kind, once for all visitors."""
    return _grouped(space, run, str(space.home), run.id, run.revision, method)


@st.cache_resource(max_entries=8, show_spinner="Grouping the run's profiles")
def _grouped(
    _space: Workspace, _run: Run, home: str, run_id: str, revision: object, method: str
) -> SegmentResults:
    summary = segments_of_run(_space, run_id, method)
    return Results(_space, SegmentsSpec(), summary, {}, [summary.engine], _run)


def remember_seen(run_id: str, method: str) -> None:
    """Note whose profiles the visitor saw grouped, so that other pages name the same segments."""
    st.session_state.setdefault(_SEEN, {})[run_id] = method


def known_segments(chosen: Choices) -> SegmentResults | None:
    """Give the segments last seen for the run being browsed, or else the latest grouping."""
    run = chosen.run
    seen = st.session_state.get(_SEEN, {})
    if run and run.done and not run.active and (run.kind == "segments" or run.id in seen):
        return segments_of(chosen.workspace, run, seen.get(run.id, ""))
    for grouping in chosen.workspace.runs.list("segments", chosen.dataset.fingerprint):
        if grouping.status == "finished" and grouping.engines[0] == chosen.profile_engine.name:
            return segments_of(chosen.workspace, grouping)
    return None


def segment_of(
    chosen: Choices, shown: SegmentResults | None, profile: Profile | None
) -> tuple[str | None, str]:
    """Give the id of the user's segment, and words for it. One not grouped gets the nearest."""
    if not (shown and shown.summary.structure.real):
        return None, ""
    summary = shown.summary
    segment = summary.segment_of(chosen.user)
    relation = "is in"
    if not segment and profile and summary.centres:
        place = partial(assign, profile, summary.centres, TasteReader(chosen.context().reader))
        grouping = (shown.run.id, shown.run.revision) if shown.run else None
        inputs = (profile.id, grouping, summary.method)
        nearest = kept("nearest segment", chosen.dataset, inputs, place)
        segment = next((s for s in summary.segments if s.id == nearest), None)
        relation = "is closest to"
    if not segment or segment.id == UNPLACED:
        return None, ""
    return segment.id, f"{relation} the segment “{segment.name}”"


def cohort_picker(
    chosen: Choices, default: Rule = "qualified", **options: Any
) -> Rule | Period | UserList:
    """Ask whom a run draws its users from: by a rule, since a date, or from a segment."""
    cohorts: dict[str, Rule | UserList] = {
        _RULES[rule]: rule for rule in (default, "qualified", "everyone")
    }
    if shown := known_segments(chosen):
        assert shown.run
        for segment in shown.summary.segments:
            label = f"{segment.name} ({count(len(segment.users), 'user')})"
            cohorts[label] = as_cohort(shown.run, shown.summary, segment)
    span = chosen.dataset.period
    label = st.selectbox("Drawn from", [*cohorts, *(_PERIODS if span else ())], **options)
    if label in cohorts or not span:
        return cohorts[label]
    first, last = (datetime.fromtimestamp(end, UTC).date() for end in span)
    start = first + (last - first) * 0.8
    options["key"] += "-since"
    since = st.date_input("Since", start, first, last, **options)
    return f"{_PERIODS[label]}:{since}"
