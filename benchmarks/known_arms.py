"""Arms whose true quality is known, for checking the simulation on a planted dataset."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from core.datasets import Planted
from core.domain import EngineSpec, Persona, Question, rng_for
from core.engines import ScoringEngine
from core.runs.context import RunContext

Function = Callable[[str, Sequence[str], int], list[str]]

_SEEN = ("title", "categories", "year", "brand", "rating")


def of_quality(made: Planted, share: float) -> Function:
    """So many of its items are ones that the user truly likes, and the rest are drawn by lot."""
    items = made.items

    @cache
    def ranking(user: str) -> list[str]:
        liking = np.zeros(len(items))
        for taste in made.tastes[made.tastes["user"] == user].itertuples():
            liking += taste.weight * np.array([taste.value in cell for cell in items[taste.field]])
        rng = rng_for("quality", user, share)
        liked = rng.permutation(np.flatnonzero(liking >= 3))
        drawn = rng.permutation(len(items))[: len(liked)]
        mixed = np.where(rng.random(len(liked)) < share, liked, drawn)
        return list(dict.fromkeys(items["item"].iloc[mixed]))

    return lambda user, picks, count: ranking(user)


def flatterer(context: RunContext) -> Function:
    """What the user's agent scores highest, among the items that few chose in training."""
    dataset = context.dataset
    engine, profiler = context.engine(EngineSpec()), context.profiler(EngineSpec())
    assert isinstance(engine, ScoringEngine)
    counts = dataset.popularity
    niche = dataset.items_at(np.flatnonzero(counts <= np.quantile(counts, 0.3)))
    everything = Question("ranking", tuple(item.showing(_SEEN) for item in niche), "flatterer")

    @cache
    def ranking(user: str) -> list[str]:
        scores = engine.scores(Persona(profiler.profile(user).traits), everything)
        chosen = {event.item.id for event in dataset.history(user).train}
        return sorted(scores.keys() - chosen, key=lambda item: (-scores[item], item))

    return lambda user, picks, count: ranking(user)
