"""A dataset at a glance: the figures behind its card."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..domain import Levels
from .dataset import Dataset

_TAIL_POINTS = 120
_RATING_BINS = 20
_CATEGORIES = 6


@dataclass(frozen=True)
class Card:
    """The figures that describe a dataset. Ratings and popularity are of training events only."""

    median_events: int
    lengths: pd.DataFrame  # label, tick (a shorter label), users
    tail: pd.DataFrame  # items, events: cumulative shares, the most popular item first
    head_share: float  # of training events, on the most popular fifth of the items
    ratings: pd.DataFrame  # rating, events
    period: tuple[float, float] | None
    own: dict[str, pd.Series] | None = None  # for one person: counts of choices, by heading
    levels: Levels | None = None  # what `ratings` are, if nobody gave them


def card_of(dataset: Dataset) -> Card:
    """Compute a dataset's card."""
    counts = dataset.train_counts + dataset.held_out_counts
    popular = np.cumsum(np.sort(dataset.popularity)[::-1])
    shares = np.concatenate([[0], popular / max(int(popular[-1]), 1)])
    ranks = np.concatenate(
        [np.geomspace(1, len(popular), _TAIL_POINTS), np.linspace(0, len(popular), 51)]
    )
    ranks = np.unique(ranks.round().astype(int))
    return Card(
        median_events=int(np.median(counts)),
        lengths=_lengths(counts),
        tail=pd.DataFrame({"items": ranks / len(popular), "events": shares[ranks]}),
        head_share=float(np.interp(len(popular) / 5, np.arange(len(shares)), shares)),
        ratings=_ratings(dataset),
        period=dataset.period,
        levels=dataset.scale if isinstance(dataset.scale, Levels) else None,
        own=_own_counts(dataset) if dataset.one_person else None,
    )


def _own_counts(dataset: Dataset) -> dict[str, pd.Series]:
    """When the person chose, and what most: by category, or else by decade."""
    history = dataset.history(dataset.user_ids([0])[0])
    events = (*history.train, *history.held_out)
    times = pd.to_datetime([e.time for e in events if e.time is not None], unit="s")
    unit = "Y" if times.year.nunique() > 2 else "M"
    periods = times.to_period(unit).value_counts()
    if len(periods):
        periods = periods.reindex(
            pd.period_range(periods.index.min(), periods.index.max()), fill_value=0
        )
    categories = pd.Series([name for e in events for name in e.item.categories]).value_counts()
    decades = pd.Series([f"{e.item.year // 10}0s" for e in events if e.item.year]).value_counts()
    counts = {
        f"Choices by {'year' if unit == 'Y' else 'month'}": periods.rename(index=str),
        "Most chosen categories": categories.head(_CATEGORIES),
        "Choices by decade of release": decades.sort_index(),
    }
    return dict([pair for pair in counts.items() if len(pair[1]) > 1][:2])


def _lengths(counts: np.ndarray) -> pd.DataFrame:
    """Users by number of events, in bins that widen as 1, 2, 5, 10, 20…"""
    edges = np.outer(10 ** np.arange(10, dtype=np.int64), [1, 2, 5]).ravel()
    users = np.histogram(counts, edges)[0]
    filled = np.flatnonzero(users)
    bins = range(filled[0], filled[-1] + 1)
    labels = [f"{edges[n]:,}–{edges[n + 1] - 1:,}" if n else "1" for n in bins]
    ticks = [f"{edges[n]}+" if edges[n] < 1000 else f"{edges[n] // 1000:,}k+" for n in bins]
    return pd.DataFrame({"label": labels, "tick": ticks, "users": users[bins]})


def _ratings(dataset: Dataset) -> pd.DataFrame:
    scale = dataset.scale
    ratings = dataset.training_events()[2]
    if scale is None or ratings is None:
        return pd.DataFrame({"rating": [], "events": []})
    steps = round((scale.high - scale.low) / scale.step) if scale.step else 0
    points = np.linspace(
        scale.low, scale.high, (steps if 0 < steps <= _RATING_BINS else _RATING_BINS) + 1
    )
    half = (points[1] - points[0]) / 2
    span = (scale.low - half, scale.high + half)
    events = np.histogram(ratings[~np.isnan(ratings)], len(points), span)[0]
    return pd.DataFrame({"rating": points.round(4), "events": events})
