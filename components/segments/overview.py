"""The Segments page's first tab: the segments of a grouping, or of any other run's profiles."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core.datasets import Dataset
from core.domain import method_name
from core.experiments.segments.results import Segment
from core.experiments.segments.stored import PREFIX, as_cohort, groupable_methods
from core.tasks import Setting
from core.tasks.settings import qualifies
from core.workspace import Run

from ..common.launch import launch
from ..common.text import plain
from ..runs.form import RunForm, preset
from ..runs.sections import Click
from ..runs.view import RunView, Unstored, open_run, run_label, show_results
from ..shell import address, choices
from ..shell.choices import Choices
from .known import SegmentResults, remember_seen, segments_of

_INVITATION = "Nobody is grouped yet. Build some users' profiles to see which kinds there are."


def open_segments(chosen: Choices) -> SegmentResults | None:
    """Draw the run view. The run being browsed is offered too, if it has profiles to group."""
    methods = [name for name in chosen.profiler().methods() if name != "none"]
    values = {
        "users": min(200, chosen.dataset.n_users),
        "engine": chosen.profile_engine,
        "picks": _picks(chosen.dataset),
    }
    view = RunView(
        RunForm("segments", values, hidden=("engine",), methods=methods),
        invitation=_INVITATION,
        clears=("method", "segment"),
        controls=_method_picker,
    )
    run = chosen.run
    if run and _can_be_grouped(run):
        browsed = Unstored(run_label(run), partial(segments_of, chosen.workspace, run))
        view = replace(view, unstored={run.id: browsed})
    return open_run(chosen, view)


def _picks(dataset: Dataset) -> int:
    """Ask for three picks, as the other pages do, unless that leaves most users without a score."""
    able = qualifies(dataset, Setting("discrimination", 3)).sum()
    return 3 if 2 * able >= dataset.testable.sum() else 1


def _can_be_grouped(run: Run) -> bool:
    """A run on one segment is left out, as the visitor expects the segments that it came from."""
    cohort = run.spec.get("cohort")
    on_a_segment = isinstance(cohort, dict) and cohort.get("file", "").startswith(PREFIX)
    has_profiles = bool(run.done and not run.active and groupable_methods(run))
    return run.kind != "segments" and has_profiles and not on_a_segment


def show_segments(chosen: Choices, results: SegmentResults) -> None:
    """Draw the segments. A click on the map opens that user."""
    assert results.run
    run_id = results.run.id
    remember_seen(run_id, results.summary.method)
    open_user = Click(
        "Click one to open them.", lambda point: choices.go("users", user=point[0], run=run_id)
    )
    slots = {"use-segment": partial(_use_segment, chosen, results)}
    show_results(results, {"user-map": open_user}, slots)


def _method_picker(results: SegmentResults) -> SegmentResults:
    """Offer each method whose profiles the run holds."""
    assert results.run
    methods = groupable_methods(results.run)
    if len(methods) < 2:
        return results
    method = address.read("method", methods)
    st.selectbox(
        "Profiles",
        methods,
        format_func=method_name,
        label_visibility="collapsed",
        width=200,
        **address.bound("method", method, ["segment"], methods),
    )
    return segments_of(results.workspace, results.run, method)


def _use_segment(chosen: Choices, results: SegmentResults, segment: Segment) -> None:
    assert results.run
    user = segment.users[0]
    label = plain(f"Open user {user}")
    choices.link("users", label, icon=":material/person:", user=user, run=results.run.id)
    cohort = as_cohort(results.run, results.summary, segment)
    spec = preset(chosen, "evaluate", cohort=cohort)
    if run := launch("Evaluate this segment", spec, chosen.dataset, key="segment", primary=False):
        choices.go("evaluate", run=run.id)
    st.caption("In any run, choose it under “Drawn from”, or add this to the command:")
    st.code(f"--cohort {cohort}", language=None)
