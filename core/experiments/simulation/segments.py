"""The same test within each kind of user."""

from collections.abc import Callable, Sequence

from ...runs.context import RunContext
from ..segments.grouping import find_segments
from .results import BySegment, SegmentOutcome, SimulationUnit
from .summary import Outcomes

FEWEST_USERS = 20


def by_segment(
    context: RunContext,
    units: Sequence[SimulationUnit],
    outcomes: Callable[[Sequence[SimulationUnit]], Outcomes],
    seed: int,
) -> BySegment | None:
    """Group users by their agents' profiles and score each group, unless too few have one."""
    found = {unit.user: context.store.find(unit.profiles[0]) for unit in units if unit.profiles}
    profiles = {user: profile for user, profile in found.items() if profile and profile.traits}
    if len(profiles) < FEWEST_USERS:
        return None
    grouping = find_segments(profiles, context.reader, seed)
    by_user = {u.user: u for u in units}
    segments = []
    for segment in grouping.segments:
        own = outcomes([by_user[user] for user in segment.users])
        segments.append(
            SegmentOutcome(
                id=segment.id,
                name=segment.name,
                users=segment.users,
                results=[*own.scores(), *own.real_scores()],
                reality=own.gaps(),
            )
        )
    return BySegment(distinct=grouping.structure.real, segments=segments)
