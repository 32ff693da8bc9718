"""The segments of a stored run, and a segment as the cohort of another."""

from ...domain import TraitscopeError, choose, digest
from ...domain.lazy import LazyMapping
from ...profiles.store import profiles_by_id
from ...reading import VERSION
from ...recommenders.references import REFERENCES
from ...runs.cohort import UserList
from ...runs.run import Run
from ...runs.scoring.results import EvaluationUnit
from ...workspace.transfer.imported import context_of
from ...workspace.transfer.runs import profiles_of_run
from ...workspace.workspace import Workspace
from .results import Segment, SegmentsSummary
from .summary import of_evaluation, of_profiles

PREFIX = "segment:"


def groupable_methods(run: Run) -> list[str]:
    """List the run's methods that write a profile of each user, beginning with `apg`."""
    named = run.settings.named_methods if run.dataset else ()
    return sorted((m for m in named if m not in ("none", *REFERENCES)), key=lambda m: m != "apg")


def segments_of_run(workspace: Workspace, run_id: str, method: str = "") -> SegmentsSummary:
    """Group any run's users by their profiles. It calls no model, and the result is stored."""
    run = workspace.runs.get(run_id)
    if not (methods := groupable_methods(run)):
        raise TraitscopeError(f"The run {run_id} has no profiles to group.")
    method = choose("method", method or methods[0], methods)
    if not run.summary:
        raise TraitscopeError(f"The run {run_id} is {run.status} and has no results yet.")
    if run.kind == "segments":
        return SegmentsSummary.model_validate(run.summary)
    key = digest(run.id, run.revision, method, VERSION)
    if stored := workspace.documents.get("segments", key):
        return SegmentsSummary.model_validate(stored)
    summary = _grouped(workspace, run, method)
    workspace.documents.keep("segments", key, summary.to_json())
    return summary


def _grouped(workspace: Workspace, run: Run, method: str) -> SegmentsSummary:
    dataset = workspace.dataset_of(run)
    settings = run.settings
    assert dataset
    context = context_of(workspace, run, dataset)
    seed = settings.profile.seed
    stored = workspace.runs.lazy_units(run.id)
    if run.kind in ("evaluate", "study"):
        played = (name for name, unit in stored.items() if "plays" in unit)
        units = LazyMapping(played, lambda name: EvaluationUnit.model_validate(stored[name]))
        return of_evaluation(units.values(), context, method, seed, settings.negatives)
    # An audit also holds builds with other seeds, and a simulation its control's empty profiles.
    ids = {
        profile.user: profile.id
        for profile in profiles_of_run(workspace, run.id)
        if profile.traits and profile.settings.get("seed", seed) == seed
    }
    return of_profiles(profiles_by_id(workspace.profiles, ids), context, method, seed)


def as_cohort(run: Run, summary: SegmentsSummary, segment: Segment) -> UserList:
    """Make a segment the cohort of another run.

    Commands call it `segment:RUN:ID`, followed by `:METHOD` unless that is the run's first method.
    """
    method = "" if summary.method == groupable_methods(run)[0] else f":{summary.method}"
    return UserList(
        users=tuple(segment.users),
        label=f"the segment “{segment.name}”",
        file=f"{PREFIX}{run.id}:{segment.id}{method}",
    )


def segment_cohort(workspace: Workspace, name: str) -> UserList:
    """Look up the cohort that `segment:RUN:ID` names."""
    run_id, segment, method = [*name.removeprefix(PREFIX).split(":", 2), "", ""][:3]
    if not segment:
        raise TraitscopeError(f"Name a segment as {PREFIX}RUN:ID, such as {PREFIX}{run_id}:s1.")
    summary = segments_of_run(workspace, run_id, method)
    known = {segment.id: segment for segment in summary.segments}
    run = workspace.runs.get(run_id, summary=False)
    return as_cohort(run, summary, known[choose("segment", segment, known)])
