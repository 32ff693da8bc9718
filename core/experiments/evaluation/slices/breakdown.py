"""One method's score on one metric, in every slice, with those that really differ first."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from ....datasets import Dataset
from ....domain import Result, rng_for
from ....domain.wording import listed
from ....runs.scoring.results import DecisionRecord, Entrant, EvaluationUnit, records
from ....runs.scoring.scores import LOWER_IS_BETTER, Key
from ....stats.intervals import ALPHA, share_interval
from ....stats.slicing import WeightedScores
from ....tasks import NdcgForm, answer_ratings, fault, score
from .cuts import CATEGORY, DRIFT, SEGMENT, Cut, cuts

FEWEST_USERS = 5  # on each side of a cut
_NAMED = 4
_OF_THE_WHOLE = ("jsd", "js_distance")  # they compare distributions, so no item has a score
_LACKING = {
    SEGMENT: "the run's profiles form no segments that are large enough",
    DRIFT: "too few users are known to differ in it",
    CATEGORY: "no category is common enough",
}


class Slice(Result):
    """The score within one slice, with its 95% interval, and the score outside it.

    `whom` names the slice in a sentence. `p` is corrected for all the slices that were looked at.
    """

    by: str
    name: str
    whom: str
    users: tuple[str, ...]
    mean: float
    low: float
    high: float
    rest: float
    p: float
    real: bool
    worse: bool

    @property
    def key(self) -> str:
        """The slice's cut and name, which together tell it from all others."""
        return f"{self.by}: {self.name}"


class Breakdown(Entrant):
    """A score by slice. It is worked out when it is asked for, and is not stored.

    `slices` has those that really differ first. `notes` say what could not be looked at.
    """

    metric: str
    mean: float
    users: int
    slices: list[Slice]
    notes: list[str]

    @property
    def real(self) -> list[Slice]:
        """The slices that differ from the rest by more than luck."""
        return [one for one in self.slices if one.real]


def sliceable(metrics: Iterable[str]) -> list[str]:
    """Keep the metrics on which a single item has a score."""
    return [metric for metric in metrics if metric not in _OF_THE_WHOLE]


def break_down(
    units: Iterable[EvaluationUnit],
    dataset: Dataset,
    key: Key,
    metric: str,
    *,
    segments: Mapping[str, Collection[str]],
    window: int,
    ndcg: NdcgForm = "standard",
) -> Breakdown:
    """Break down the cell `key`, which must hold a decision. `segments` has users by name."""
    users, ids, means, counts = zip(*_scores(units, key, metric, ndcg), strict=True)
    numbers = np.unique(users, return_inverse=True)[1]
    weights = np.array(counts, float)
    if metric != "rmse":  # as in the run's own score: the error is pooled, and the rest are by user
        weights /= np.bincount(numbers, weights)[numbers]
    scores = WeightedScores(numbers, np.array(means), weights)

    items = dataset.items_at(dataset.positions_of(ids))
    large = []
    small = []
    for cut in cuts(dataset, users, items, segments, window):
        inside, outside = (len(set(numbers[side])) for side in (cut.inside, ~cut.inside))
        if min(inside, outside) >= FEWEST_USERS:
            large.append(cut)
        elif inside and outside:
            small.append(cut)
    slices = []
    if large:
        p_values = scores.corrected_p(np.array([cut.inside for cut in large]), rng_for("slices"))
        found = zip(large, p_values.tolist(), strict=True)
        slices = [_slice(cut, p, scores, np.array(users), metric) for cut, p in found]
    slices.sort(key=_order)
    return Breakdown(
        engine=key.engine,
        method=key.method,
        metric=metric,
        mean=_as_metric(float(np.average(scores.values, weights=weights)), metric),
        users=len(set(users)),
        slices=slices,
        notes=_notes(large, small) if large else [],
    )


def _order(one: Slice) -> tuple[int, float]:
    """Sort really worse slices first and then really better ones, each by the size of the gap."""
    if not one.real:
        return 2, 0
    return (0 if one.worse else 1), -abs(one.mean - one.rest)


def _notes(large: list[Cut], small: list[Cut]) -> list[str]:
    looked_at = {cut.by for cut in large}
    notes = [
        f"Not cut by {by.lower()}: {why}." for by, why in _LACKING.items() if by not in looked_at
    ]
    if small:
        names = listed((f"“{cut.name}”" for cut in small), most=_NAMED)
        notes.append(
            f"Left out, with fewer than {FEWEST_USERS} users in the slice or outside it: {names}."
        )
    return notes


def _scores(
    units: Iterable[EvaluationUnit], key: Key, metric: str, ndcg: NdcgForm
) -> list[tuple[str, str, float, int]]:
    """In order of user: each user and real item, with its mean score and number of decisions."""
    scores = []
    for unit in units:
        by_item: dict[str, list[float]] = defaultdict(list)
        plays = [play for play in unit.plays if play.who == (key.engine, key.method)]
        for record in records(unit.model_copy(update={"plays": plays})):
            if (record.condition, record.setting) == (key.condition, key.setting):
                for item, value in _by_real_item(record, metric, ndcg).items():
                    by_item[item].append(value)
        scores += [(unit.user, item, float(np.mean(v)), len(v)) for item, v in by_item.items()]
    return sorted(scores, key=lambda one: one[0])


def _by_real_item(record: DecisionRecord, metric: str, ndcg: NdcgForm) -> dict[str, float]:
    """A decision's score, shared out among its real items. For a rating, the squared error."""
    instance = record.instance
    decision = record.decision
    if instance.question.output == "number":
        answers = answer_ratings(instance, decision)
        return {item: (answers[item] - true) ** 2 for item, true in instance.ratings.items()}
    if instance.question.output == "set" and not fault(instance, decision):
        return {item: float(item in decision.items) for item in instance.positives}
    return dict.fromkeys(instance.positives, score(instance, decision, ndcg)[metric])


def _slice(cut: Cut, p: float, scores: WeightedScores, users: np.ndarray, metric: str) -> Slice:
    own = scores.mean(cut.inside)
    rest = scores.mean(~cut.inside)
    if metric == "rmse":
        low, high = own.interval
    else:
        low, high = np.clip(share_interval(own, cut.inside.sum() / own.users), 0, 1)
    return Slice(
        by=cut.by,
        name=cut.name,
        whom=cut.whom,
        users=tuple(dict.fromkeys(users[cut.inside].tolist())),
        mean=_as_metric(own.value, metric),
        low=_as_metric(low, metric),
        high=_as_metric(high, metric),
        rest=_as_metric(rest.value, metric),
        p=p,
        real=p <= ALPHA,
        worse=(own.value > rest.value) == (metric in LOWER_IS_BETTER),
    )


def _as_metric(mean: float, metric: str) -> float:
    return math.sqrt(max(mean, 0.0)) if metric == "rmse" else float(mean)
