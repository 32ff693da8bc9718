"""From users' choices to shares: overall, by segment, and for each rival."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ...domain import Json, rng_for
from ...stats.intervals import ALPHA, mean_of, share_interval
from ...stats.slicing import WeightedScores
from .results import EVERYONE, ConceptUnit, RivalShare, SegmentShare
from .rivals import Offer
from .spec import NewItem

_Wins = Mapping[str, Sequence[bool]]  # by user, whether each usable meeting was won


def segment_shares(
    item: NewItem,
    units: Mapping[str, ConceptUnit],
    segments: Mapping[str, Sequence[str]],
    engine: str,
    method: str,
) -> list[SegmentShare]:
    """Compute a new item's share of first choices, overall and in each segment."""
    wins = _wins(item, units).get("", {})
    groups = {name: [u for u in users if u in wins] for name, users in segments.items()}
    groups = {name: users for name, users in groups.items() if 0 < len(users) < len(wins)}
    differing = _differing(wins, groups)
    return [
        SegmentShare(
            item=item.name,
            title=item.title,
            **_share({user: wins[user] for user in users}),
            engine=engine,
            method=method,
            segment=name,
            differs=name in differing,
        )
        for name, users in {EVERYONE: list(wins), **groups}.items()
        if users
    ]


def rival_shares(
    item: NewItem, offer: Offer, units: Mapping[str, ConceptUnit], titles: Mapping[str, str]
) -> list[RivalShare]:
    """Compute the share of each real item that stood beside a new one, the highest first."""
    wins = _wins(item, units)
    rows = (
        RivalShare(
            item=rival.id, title=titles[rival.id], beside=item.name, **_share(wins[rival.id])
        )
        for rival in offer.rivals
        if rival.id in wins
    )
    return sorted(rows, key=lambda row: -row.share)


def _wins(item: NewItem, units: Mapping[str, ConceptUnit]) -> Mapping[str, _Wins]:
    """By the id of what was on the item's shelves; the item itself has the empty id."""
    wins: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for user in sorted(units):
        for meeting in units[user].meetings.get(item.name, ()):
            for place, shown in enumerate(meeting.shelf if meeting.chosen is not None else ()):
                wins[shown if place else ""][user].append(place == meeting.chosen)
    return wins


def _share(wins: _Wins) -> Json:
    mean = mean_of([sum(own) / len(own) for own in wins.values()])
    low, high = share_interval(mean, sum(map(len, wins.values())) / len(wins))
    return {"share": mean.value, "low": max(low, 0.0), "high": min(high, 1.0), "users": mean.users}


def _differing(wins: _Wins, groups: Mapping[str, Sequence[str]]) -> list[str]:
    if not groups:
        return []
    shares = np.array([sum(own) / len(own) for own in wins.values()])
    scores = WeightedScores(np.arange(len(wins)), shares, np.ones(len(wins)))
    inside = np.array([np.isin(list(wins), list(users)) for users in groups.values()])
    p_values = scores.corrected_p(inside, rng_for("segment shares"))
    return [name for name, p in zip(groups, p_values, strict=True) if p <= ALPHA]
