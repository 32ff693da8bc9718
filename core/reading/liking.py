"""A person's ratings beside the crowd's, which is how the engine tells what they like."""

from collections.abc import Sequence

import numpy as np

from ..domain import Catalogue, Event, Levels, Scale
from ..stats.taste import Ratings

_DISLIKED = 0.45  # as a share of the scale


def crowd_rating(event: Event, mean: float) -> float:
    """Give the item's mean rating without this event, shrunk towards the dataset's `mean`."""
    item = event.item
    if item.rating is None or event.rating is None:
        return mean
    if item.popularity is None:
        return item.rating
    others = max(item.popularity - 1, 0)
    total = item.rating * item.popularity - event.rating if others else 0.0
    return (total + 2 * mean) / (others + 2)


def ratings_of(rated: Sequence[Event], vectors: np.ndarray, catalogue: Catalogue) -> Ratings:
    """Turn rated events into shares of the scale. `vectors` has their items' liking vectors."""
    scale = catalogue.scale
    mean = catalogue.mean_rating
    assert scale and mean is not None, "only a catalogue with feedback has rated events"
    span = scale.high - scale.low or 1.0
    own = np.array([event.rating for event in rated], float)
    crowd = np.array([crowd_rating(event, mean) for event in rated])
    return Ratings((own - scale.low) / span, (crowd - scale.low) / span, vectors)


def is_disliked(event: Event, scale: Scale | None) -> bool:
    """Whether a rating is low on any reading: at most two stars of five, or 2.5 with half stars."""
    if event.rating is None or scale is None or isinstance(scale, Levels):
        return False
    return event.rating <= scale.low + _DISLIKED * (scale.high - scale.low)


def extremes(events: Sequence[Event], catalogue: Catalogue) -> tuple[list[Event], list[Event]]:
    """Split off the events that the person loved and those that let them down, extreme first."""
    rated = [event for event in events if event.rating is not None]
    if not (catalogue.scale and rated):
        return [], []
    rated.sort(key=lambda event: -(event.rating or 0))
    sides = ratings_of(rated, np.zeros((len(rated), 1)), catalogue).sides()
    loved = [event for event, side in zip(rated, sides, strict=True) if side > 0]
    let_down = [event for event, side in zip(rated, sides, strict=True) if side < 0]
    return loved, let_down[::-1]
