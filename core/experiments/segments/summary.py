"""Segments with all that is said of them. Events describe and score them, but never form them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, ValuesView

import numpy as np

from ...datasets import Dataset
from ...domain import Profile
from ...profiles.store import profiles_by_id
from ...runs.context import RunContext
from ...runs.scoring.results import EvaluationUnit, records
from ...stats.intervals import ALPHA, mean_of, share_interval
from ...tasks import FAIR, Setting
from .grouping import find_segments
from .results import Centres, Hallmark, Point, Segment, SegmentScore, SegmentsSummary, SegmentTest
from .verdict import verdict

_ITEMS = 5
_EXAMPLE_TRAITS = 4
_UNLIKELY = 0.01  # the chance that so many of an item's users would fall in one segment by luck


def of_profiles(
    profiles: Mapping[str, Profile], context: RunContext, method: str, seed: int, asked: int = 0
) -> SegmentsSummary:
    """Find segments that have no scores. `asked` is how many users were meant to have a profile."""
    grouping = find_segments(profiles, context.reader, seed)
    items = _telling_items(grouping.segments, profiles, context.dataset)

    def texts(user: str, count: int) -> tuple[str, ...]:
        return tuple(trait.text for trait in profiles[user].traits[:count])

    summary = SegmentsSummary(
        method=method,
        engine=" and ".join(sorted({profile.engine for profile in profiles.values()})),
        total=context.dataset.n_users,
        unprofiled=max(0, asked - len(profiles)),
        segments=[
            segment.model_copy(
                update={"items": own, "example": texts(segment.users[0], _EXAMPLE_TRAITS)}
            )
            for segment, own in zip(grouping.segments, items, strict=True)
        ],
        structure=grouping.structure,
        test=None,
        centres=Centres(features=grouping.features, rows=grouping.centres.round(4).tolist()),
        points=[
            Point(user=user, x=x, y=y, score=None, trait="".join(texts(user, 1)))
            for user, (x, y) in grouping.positions().items()
        ],
    )
    return summary.model_copy(update={"verdict": verdict(summary)})


def of_evaluation(
    units: ValuesView[EvaluationUnit], context: RunContext, method: str, seed: int, negatives: str
) -> SegmentsSummary:
    """Find a method's segments on its first engine, and score them on one of the run's tasks."""
    engine = next((p.engine for unit in units for p in unit.plays if p.method == method), "")
    ids: dict[str, str] = {}
    found: dict[tuple[str, Setting], dict[str, list[float]]] = defaultdict(dict)
    reach: Counter[tuple[str, Setting]] = Counter()
    invalid: Counter[tuple[str, Setting]] = Counter()
    for unit in units:
        plays = [play for play in unit.plays if play.who == (engine, method)]
        if not (plays and context.store.find(plays[0].profile)):
            continue
        ids[unit.user] = plays[0].profile
        for record in records(unit.model_copy(update={"plays": plays})):
            if record.condition in ("", FAIR) and record.instance.question.output == "set":
                asked = record.condition, record.setting
                hits = set(record.decision.items) & set(record.instance.positives)
                found[asked].setdefault(unit.user, []).append(len(hits) / record.setting.picks)
                reach[asked] += 1
                invalid[asked] += bool(record.decision.invalid)
    summary = of_profiles(profiles_by_id(context.store, ids), context, method, seed, len(units))
    if not reach:
        return summary
    # The fair test if there is one, then the setting with the most users, then the usual picks.
    asked = max(reach, key=lambda key: (key[0] == FAIR, reach[key], -abs(key[1].picks - 3)))
    (condition, setting) = asked
    found_by = found[asked]
    scores = {user: float(np.mean(found_by[user])) for user in sorted(found_by)}
    each = setting.picks * reach[asked] / len(scores)
    groups = [[scores[user] for user in s.users if user in scores] for s in summary.segments]
    scored = {
        "test": SegmentTest(
            engine=engine,
            picks=setting.picks,
            size=setting.size,
            negatives=condition or negatives,
            dated=context.dataset.has_times,
            overall=_score(list(scores.values()), each),
            differs=_differ(groups),
            invalid=invalid[asked],
        ),
        "segments": [
            segment.model_copy(update={"score": _score(own, each) if own else None})
            for segment, own in zip(summary.segments, groups, strict=True)
        ],
        "points": [p.model_copy(update={"score": scores.get(p.user)}) for p in summary.points],
    }
    summary = summary.model_copy(update=scored)
    return summary.model_copy(update={"verdict": verdict(summary)})


def _score(scores: Sequence[float], answers: float) -> SegmentScore:
    mean = mean_of(scores)
    low, high = share_interval(mean, answers)
    return SegmentScore(mean=mean.value, low=max(low, 0), high=min(high, 1), users=mean.users)


def _differ(groups: Sequence[Sequence[float]]) -> bool:
    """One Kruskal-Wallis test, since the best and the worst of several always lie apart."""
    from scipy.stats import kruskal

    groups = [group for group in groups if len(group) > 1]
    varied = len({score for group in groups for score in group}) > 1
    return len(groups) > 1 and varied and bool(kruskal(*groups).pvalue < ALPHA)


def _telling_items(
    segments: Sequence[Segment], profiles: Mapping[str, Profile], dataset: Dataset
) -> list[tuple[Hallmark, ...]]:
    """For each segment, the items in its profiles' windows that it has most beyond the others."""
    from scipy.stats import hypergeom

    counts = [Counter(i for user in s.users for i in set(profiles[user].window)) for s in segments]
    everyone: Counter[str] = sum(counts, Counter())
    marks = []
    for segment, own in zip(segments, counts, strict=True):
        size = len(segment.users)
        others = max(1, len(profiles) - len(segment.users))
        shares = {i: (n / size, (everyone[i] - n) / others) for i, n in own.items() if n > 1}
        luck = hypergeom.sf(
            [own[i] - 1 for i in shares], len(profiles), [everyone[i] for i in shares], size
        )
        leads = {
            i: shares[i][0] - shares[i][1]
            for i, p in zip(shares, luck, strict=True)
            if p < _UNLIKELY
        }
        items = dataset.items(sorted(leads, key=lambda i: (-leads[i], i))[:_ITEMS]).values()
        marks.append(
            tuple(
                Hallmark(label=i.label, inside=shares[i.id][0], outside=shares[i.id][1])
                for i in items
            )
        )
    return marks
