"""How ready an agent is to pick, calibrated on training events.

Some users' latest training events are set aside, and a profile is drafted from those before. How
the agent then places what they went on to choose, beside random items, sets every agent's bar.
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
# Of wanting to pick an item, against rating it well. Appeal ranges over its whole scale and
# predicted ratings over about half of theirs, so this gives the two about an equal say.
_PICK_WEIGHT = 1 / 3


@dataclass(frozen=True, slots=True)
class Readiness:
    """`slope` and `offset` turn an item's standing into its appeal, and `bar` is the standing to
    beat for a pick. `lift` is how much more a real choice pleases than a random item.

    They come from `users` users. With none, the defaults stand, and the results say so.
    """

    slope: float = 1.0
    offset: float = 0.0
    bar: float = 1.0
    lift: float = 0.1
    users: int = 0

    def appeal(self, standings: np.ndarray) -> np.ndarray:
        """The chance that an item is a real choice, if it is as likely to be a random one."""
        return 1 / (1 + np.exp(-self.slope * standings - self.offset))

    @property
    def least_appeal(self) -> float:
        """The appeal at the bar."""
        return float(self.appeal(np.array(self.bar)))

    def pleasure(
        self, standings: np.ndarray, ratings: np.ndarray | None, scale: Scale | None
    ) -> np.ndarray:
        """From 0 to 1, how well each item pleases."""
        if ratings is None or scale is None:
            return self.appeal(standings)
        liking = (ratings - scale.low) / (scale.high - scale.low or 1.0)
        return _PICK_WEIGHT * self.appeal(standings) + (1 - _PICK_WEIGHT) * liking


def calibrate(engine: Engine, dataset: Dataset, fields: Collection[str]) -> Readiness:
    """The bar is the standing that half of people's real next choices reach."""
    able = np.flatnonzero(dataset.train_counts >= 2)
    able = rng_for("readiness").permutation(able)[:_EVENTS]
    counts = np.clip(dataset.train_counts[able] // 5, 1, _SET_ASIDE)
    users = dict(zip(dataset.user_ids(able[counts.cumsum() <= _EVENTS]), counts, strict=False))
    if not users:
        return Readiness()
    others = yardstick(dataset, fields)

    def appraise(user: str) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
        """Standings and ratings of real choices and as many random items, and which is which."""
        train, count = dataset.history(user).train, int(users[user])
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
    standings, real = (np.concatenate([parts[n] for parts in found]) for n in (0, 2))
    if real.all():
        return Readiness()
    fitted = Readiness(*_logistic(standings, real), float(np.median(standings[real]).clip(*_BARS)))
    pleasure = np.concatenate([fitted.pleasure(s, r, dataset.scale) for s, r, _ in found])
    lift = max(_LEAST_LIFT, float(pleasure[real].mean() - pleasure[~real].mean()))
    return replace(fitted, lift=lift, users=len(users))


def _as_seen(event: Event, fields: Collection[str]) -> Event:
    if "title" in fields:
        return event
    return replace(event, item=replace(event.item, title="", description=""), review="")


def _logistic(standings: np.ndarray, real: np.ndarray) -> tuple[float, float]:
    """Slope and offset, under a weak prior that keeps them finite on a handful of users."""
    from scipy.optimize import minimize

    signs = np.where(real, 1.0, -1.0)

    def loss(line: np.ndarray) -> float:
        misfit = np.logaddexp(0, -signs * (line[0] * standings + line[1])).sum()
        return float(misfit + line @ line / 2)

    slope, offset = minimize(loss, [1.0, 0.0], bounds=[(_LEAST_SLOPE, None), (None, None)]).x
    return round(float(slope), 4), round(float(offset), 4)
