"""The same test within each kind of user."""

from collections.abc import Callable, Sequence

from ...runs.context import RunContext
from ..segments.grouping import find_segments
from .results import BySegment, SegmentOutcome, SimulationUnit
from .summary import Outcomes

FEWEST_USERS = 20
SMALLEST_JUDGED = 10  # users of a segment that gets a verdict of its own


def by_segment(
    context: RunContext,
    units: Sequence[SimulationUnit],
    outcomes: Callable[[Sequence[SimulationUnit]], Outcomes],
    seed: int,
    baseline: str,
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
        lifts = own.lifts(baseline, len(grouping.segments))
        segments.append(
            SegmentOutcome(
                id=segment.id,
                name=segment.name,
                users=segment.users,
                results=[*own.scores(), *own.real_scores()],
                reality=own.gaps(),
                lifts={arm: lift for arm, lift in lifts.items() if lift.users >= SMALLEST_JUDGED},
            )
        )
    return BySegment(distinct=grouping.structure.real, segments=segments)
