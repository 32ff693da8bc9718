"""From users' sessions to each arm's scores, and to each pair's gaps, simulated and real."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from ...stats.intervals import Estimate, gap_of, lift_of, mean_of
from .results import Agreement, ArmGap, ArmScore, Lift, Session, SimulationUnit

ByUser = Mapping[str, float]
FEWEST_USERS = 20  # on whom a verdict or a group's result may rest


def _picks(session: Session) -> int:
    return sum(len(page.reaction.picks) for page in session.pages)


SESSION_METRICS: dict[str, Callable[[Session], float]] = {
    "satisfaction": lambda session: session.satisfaction,
    "picks": _picks,
    "pick_rate": lambda session: _picks(session) / len(session.shown),
    "pages": lambda session: len(session.pages),
    "popularity": lambda session: session.popularity,
}
_SHARES = ("satisfaction", "pick_rate", "popularity", "coverage")


class Outcomes:
    """Computes scores from one method's usable sessions. A user's rounds are averaged first.

    The arms that are `faulty` have no real value.
    """

    def __init__(
        self,
        units: Sequence[SimulationUnit],
        arms: Sequence[str],
        method: str,
        n_items: int,
        faulty: Collection[str] = (),
    ) -> None:
        self.engine = units[0].engine if units else ""
        self._method = method
        self._n_items = n_items
        self._sessions: dict[str, dict[str, list[Session]]] = {arm: {} for arm in arms}
        self._real: dict[str, dict[str, float]] = {arm: {} for arm in arms}
        for unit in units:
            for arm, trial in unit.trials.items():
                if usable := [s for s in trial.sessions_of(method) if s.usable]:
                    self._sessions[arm][unit.user] = usable
                if trial.real is not None and arm not in faulty:
                    self._real[arm][unit.user] = trial.real
        self._satisfaction = {arm: self.values(arm, "satisfaction") for arm in arms}

    def values(self, arm: str, metric: str, round: int | None = None) -> dict[str, float]:
        """Give each user's value of a metric in one arm, in one round or over all."""
        measure = SESSION_METRICS[metric]
        values = {}
        for user, sessions in self._sessions[arm].items():
            if measured := [measure(s) for s in sessions if round in (None, s.round)]:
                values[user] = fmean(measured)
        return values

    def scores(self) -> list[ArmScore]:
        """Score every arm on every metric."""
        rows = []
        for arm in filter(self._sessions.get, self._sessions):
            means = {m: _mean(self.values(arm, m)) for m in SESSION_METRICS}
            means["coverage"] = self._coverage(arm)
            rows += [self._score(arm, metric, mean) for metric, mean in means.items()]
        return rows

    def by_round(self) -> list[ArmScore]:
        """Score every arm in each round."""
        return [
            self._score(arm, metric, _mean(self.values(arm, metric, number)), round=number)
            for arm, users in self._sessions.items()
            for number in sorted({s.round for sessions in users.values() for s in sessions})
            for metric in SESSION_METRICS
        ]

    def real_scores(self) -> list[ArmScore]:
        """Score every arm by what people really did."""
        return [self._score(arm, "real", _mean(real)) for arm, real in self._real.items() if real]

    def gaps(self, pairs: Iterable[tuple[str, str]] | None = None) -> list[ArmGap]:
        """Test the gaps of some pairs of arms, by default of all, allowing for their number."""
        pairs = list(pairs or combinations(self._sessions, 2))
        tests = len(pairs)
        gaps = []
        for arm, other in pairs:
            simulated = _paired(self._satisfaction[arm], self._satisfaction[other])
            real = _paired(self._real[arm], self._real[other])
            fields = _fields("simulated", simulated, tests) | _fields("real", real, tests)
            counts = {"users": len(simulated), "real_users": len(real)}
            found = {"arm": arm, "other": other, "verdict": agreement(simulated, real, tests)}
            gaps.append(ArmGap.model_validate(found | fields | counts))
        return gaps

    def lifts(self, baseline: str, families: int = 1) -> dict[str, Lift]:
        """Give each other arm's lift in satisfaction, as one of so many `families` of lifts."""
        base = self._satisfaction[baseline]
        tests = families * (len(self._satisfaction) - 1)
        return {
            arm: paired_lift(
                np.array([own.get(user, np.nan) for user in base]),
                np.array([*base.values()]),
                tests,
            )
            for arm, own in self._satisfaction.items()
            if arm != baseline
        }

    def _coverage(self, arm: str) -> Estimate:
        """Its error is the jackknife's: leaving a user out loses the items only they were shown."""
        shown = [{i for s in own for i in s.shown} for own in self._sessions[arm].values()]
        viewers = Counter(item for items in shown for item in items)
        alone = np.array([sum(viewers[item] == 1 for item in items) for items in shown])
        error = math.sqrt((len(shown) - 1) * alone.var())
        return Estimate(len(viewers) / self._n_items, error / self._n_items, len(shown))

    def _score(self, arm: str, metric: str, mean: Estimate, **more: int) -> ArmScore:
        low, high = mean.interval
        if mean.value >= 0:
            low, high = max(low, 0.0), min(high, 1.0 if metric in _SHARES else math.inf)
        return ArmScore(
            arm=arm,
            engine=self.engine,
            method=self._method,
            metric=metric,
            mean=mean.value,
            low=low if mean.users > 1 else None,
            high=high if mean.users > 1 else None,
            users=mean.users,
            **more,
        )


def agreement(simulated: Sequence[float], real: Sequence[float], tests: int = 1) -> Agreement:
    """Judge whether a simulated and a real gap agree. One is clear if its interval leaves out 0.

    Among few users no gap is likely to be clear, so that is not taken for "no difference".
    """
    if len(simulated) < 2 or len(real) < 2:
        return "unchecked"
    agents, people = (direction(*gap_of(gaps).interval_among(tests)) for gaps in (simulated, real))
    if agents and people:
        return "agrees" if agents == people else "disagrees"
    if agents:
        return "simulated only"
    if people:
        return "real only"
    return "no difference" if len(simulated) >= FEWEST_USERS else "unchecked"


def direction(low: float | None, high: float | None) -> int:
    """Give 1 for an interval above zero, -1 for one below it, and otherwise 0."""
    return 0 if low is None or high is None else (low > 0) - (high < 0)


def paired_lift(own: np.ndarray, base: np.ndarray, tests: int) -> Lift:
    """Give a lift in per cent over the users who have both values, as one of so many `tests`."""
    both = ~(np.isnan(own) | np.isnan(base))
    own = own[both].round(9)
    base = base[both].round(9)
    if len(own) < 2:
        return Lift(users=len(own))
    sign = direction(*gap_of(own - base).interval_among(tests))
    found = lift_of(own, base, tests)
    if found is None:
        return Lift(users=len(own), direction=sign)
    lift, low, high = (round(100 * share, 3) for share in found)
    return Lift(users=len(own), direction=sign, lift=lift, low=low, high=high)


def _fields(name: str, gaps: Sequence[float], tests: int) -> dict[str, float | None]:
    values: tuple[float | None, ...] = (None, None, None)
    if len(gaps) > 1:
        values = (fmean(gaps), *gap_of(gaps).interval_among(tests))
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def _paired(own: ByUser, other: ByUser) -> list[float]:
    return [round(value - other[user], 9) for user, value in own.items() if user in other]


def _mean(values: ByUser) -> Estimate:
    return mean_of(list(values.values()))
