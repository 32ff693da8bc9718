"""The events that a profile is built from: the latest ones, and a few earlier standouts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..datasets import Dataset
from ..domain import CategoryTotal, Event, Window, category_totals
from ..reading.liking import ratings_of
from .settings import ProfileSettings


def window_of(dataset: Dataset, train: Sequence[Event], settings: ProfileSettings) -> Window:
    """Cut a user's window from their training events, as an engine is to see it."""
    events = list(train[-settings.window :])
    totals: tuple[CategoryTotal, ...] = ()
    if settings.standouts and len(train) > settings.window:
        events = [*_standouts(dataset, train, settings), *events]
        totals = category_totals(train)
    if settings.hide_titles:
        events = [_without_names(event) for event in events]
    return Window(events, totals)


def _standouts(dataset: Dataset, train: Sequence[Event], settings: ProfileSettings) -> list[Event]:
    """Choose the most telling of the best and the worst ratings from before the latest events."""
    places = [n for n, event in enumerate(train) if event.rating is not None]
    rated = [train[n] for n in places]
    if not rated:
        return []
    vectors = dataset.liking_vectors([event.item.id for event in rated])
    ratings = ratings_of(rated, vectors, dataset)
    is_earlier = np.array(places) < len(train) - settings.window
    let_down = settings.standouts // 2
    chosen = ratings.telling(ratings.sides() * is_earlier, settings.standouts - let_down, let_down)
    return [replace(rated[n], standout=True) for n in sorted(chosen)]


def _without_names(event: Event) -> Event:
    """Descriptions and reviews name the item too."""
    return replace(event, item=replace(event.item, title="", description=""), review="")
