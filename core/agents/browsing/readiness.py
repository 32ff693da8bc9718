"""Calibrating how readily agents pick items, on training events alone.

Some users' latest training events are set aside, and a profile is drafted from the earlier ones.
How that agent ranks the items that they went on to choose, against random items, sets the bar that
an item must clear for any agent to pick it.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ...datasets import Dataset
from ...domain import Event, Persona, Scale, Trait, rng_for
from ...engines import Engine
from .appraising import Appraiser, yardstick

_EVENTS = 200  # set aside in all
_SET_ASIDE = 5  # at most, and no more than a fifth of a user's training events
_WINDOW = 15
_LEAST_SLOPE = 0.1
_LEAST_LIFT = 0.05
# A pick must beat half of the random items, and never needs to beat more than 98% of them. What
# an engine has learnt of items includes the events set aside, which flatters it on sparse data.
_BARS = (0.0, 3.9)
# The weight of appeal, against the predicted rating, in how much an item pleases. Appeal spans its
# whole scale and predicted ratings about half of theirs, so this gives the two about equal weight.
_PICK_WEIGHT = 1 / 3


@dataclass(frozen=True, slots=True)
class Readiness:
    """The calibration that turns an agent's opinion of items into picks and satisfaction.

    `slope` and `offset` are a logistic curve from an item's standing (see `Appraiser.standings`) to
    its appeal. `bar` is the standing that a pick must beat. `lift` is how much more a real choice
    pleases than a random item. They were fitted on `users` users; with none, the defaults apply and
    the results say so.
    """

    slope: float = 1.0
    offset: float = 0.0
    bar: float = 1.0
    lift: float = 0.1
    users: int = 0

    def appeal(self, standings: np.ndarray) -> np.ndarray:
        """Return the probability that each item is a real choice and not random, at even odds."""
        return 1 / (1 + np.exp(-self.slope * standings - self.offset))

    @property
    def least_appeal(self) -> float:
        """The appeal at the bar."""
        return float(self.appeal(np.array(self.bar)))

    def pleasure(
        self, standings: np.ndarray, ratings: np.ndarray | None, scale: Scale | None
    ) -> np.ndarray:
        """Return how much each item pleases, from 0 to 1: a mix of its appeal and its rating."""
        if ratings is None or scale is None:
            return self.appeal(standings)
        liking = (ratings - scale.low) / (scale.high - scale.low or 1.0)
        return _PICK_WEIGHT * self.appeal(standings) + (1 - _PICK_WEIGHT) * liking


def calibrate(engine: Engine, dataset: Dataset, fields: Collection[str]) -> Readiness:
    """Fit `Readiness` to a dataset. The bar is the median standing of people's real choices."""
    eligible = np.flatnonzero(dataset.train_counts >= 2)
    eligible = rng_for("readiness").permutation(eligible)[:_EVENTS]
    counts = np.clip(dataset.train_counts[eligible] // 5, 1, _SET_ASIDE)
    sampled = dataset.user_ids(eligible[counts.cumsum() <= _EVENTS])
    users = dict(zip(sampled, counts, strict=False))  # how many events of each are set aside
    if not users:
        return Readiness()
    others = yardstick(dataset, fields)

    def appraise(user: str) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
        """Return standings and ratings of real choices and random items, and which are real."""
        train = dataset.history(user).train
        count = int(users[user])
        window = [_as_seen(event, fields) for event in train[:-count][-_WINDOW:]]
        drafted = engine.extract(window, number=1, seed=0)
        persona = Persona(tuple(Trait(raw.id, raw.text) for raw in drafted))
        chosen = [event.item.showing(fields) for event in train[-count:]]
        drawn = [others[n] for n in rng_for("readiness", user).integers(len(others), size=count)]
        items = list(dict.fromkeys([*chosen, *drawn]))
        appraiser = Appraiser(engine, dataset, others, persona, persona)
        return (
            appraiser.standings(items),
            appraiser.ratings(items),
            np.isin([item.id for item in items], [item.id for item in chosen]),
        )

    found = engine.map(appraise, list(users))
    standings = np.concatenate([own for own, _, _ in found])
    real = np.concatenate([is_real for _, _, is_real in found])
    if real.all():
        return Readiness()
    slope, offset = _logistic(standings, real)
    fitted = Readiness(slope, offset, bar=float(np.median(standings[real]).clip(*_BARS)))
    pleasure = np.concatenate([fitted.pleasure(s, r, dataset.scale) for s, r, _ in found])
    lift = max(_LEAST_LIFT, float(pleasure[real].mean() - pleasure[~real].mean()))
    return replace(fitted, lift=lift, users=len(users))


def _as_seen(event: Event, fields: Collection[str]) -> Event:
    if "title" in fields:
        return event
    return replace(event, item=replace(event.item, title="", description=""), review="")


def _logistic(standings: np.ndarray, real: np.ndarray) -> tuple[float, float]:
    """Fit a logistic regression. A weak prior keeps its slope and offset finite on few users."""
    from scipy.optimize import minimize

    signs = np.where(real, 1.0, -1.0)

    def loss(line: np.ndarray) -> float:
        misfit = np.logaddexp(0, -signs * (line[0] * standings + line[1])).sum()
        return float(misfit + line @ line / 2)

    slope, offset = minimize(loss, [1.0, 0.0], bounds=[(_LEAST_SLOPE, None), (None, None)]).x
    return round(float(slope), 4), round(float(offset), 4)
