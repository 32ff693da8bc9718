"""Holding a claim against a user's ratings, for the checks that do."""

from collections.abc import Sequence
from statistics import fmean, pstdev

from ....domain import Event, Scale
from ..claims import Claim

CLEAR_GAP = 0.15  # of the scale: 0.6 of a star
NEUTRAL = 0.625  # of the scale: 3.5 stars
_BEYOND_CHANCE = 1.645  # standard errors: 5% one-sided, since the claim gives the side
_FEELING = 0.15  # a weaker liking says nothing about ratings
_FAVOURITE = 0.9  # such a liking claims the top of the user's own ratings


def item_ids(events: Sequence[Event]) -> tuple[str, ...]:
    return tuple(event.item.id for event in events)


def ratings_of(events: Sequence[Event]) -> list[float]:
    return [event.rating for event in events if event.rating is not None]


def _means(some: Sequence[Event], every: Sequence[Event]) -> tuple[float, float] | None:
    inside = set(item_ids(some))
    ours, rest = ratings_of(some), ratings_of([e for e in every if e.item.id not in inside])
    return (fmean(ours), fmean(rest)) if ours and rest else None


def rating_gap(some: Sequence[Event], every: Sequence[Event], scale: Scale | None) -> float:
    """How much higher these events are rated than the rest, as a share of the scale."""
    means = _means(some, every)
    return (means[0] - means[1]) / (scale.high - scale.low) if means and scale else 0.0


def rated_against(
    claim: Claim, some: Sequence[Event], every: Sequence[Event], scale: Scale | None, least: float
) -> str:
    """How the ratings of `some` events belie the claim, by a gap of `least` or more. Else ""."""
    means = _means(some, every)
    if not (means and scale) or abs(claim.liking) < _FEELING:
        return ""
    side = 1 if claim.liking > 0 else -1
    # Four stars are no dislike, even from someone who gives five to everything else. A claim
    # that is mostly about choosing, such as "drawn to", falls only to really low ratings.
    level = (means[0] - scale.low) / (scale.high - scale.low)
    allowance = 0.1 if abs(claim.liking) >= 2 * _FEELING else -0.1
    if side * (level - NEUTRAL) > allowance and claim.liking < _FAVOURITE:
        return ""
    # A smaller gap is enough where many ratings put it beyond chance.
    error = pstdev(ratings_of(every)) / len(ratings_of(some)) ** 0.5 / (scale.high - scale.low)
    if -side * rating_gap(some, every, scale) < min(least, max(least / 2, _BEYOND_CHANCE * error)):
        return ""
    return f"they average {means[0]:.1f}, against {means[1]:.1f} for the rest."
