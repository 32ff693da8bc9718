"""Segments with all that is said of them. Events describe and score them, but never form them."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ...datasets import Dataset
from ...domain import Profile
from ...runs.context import RunContext
from ...stats.intervals import ALPHA, mean_of, share_interval
from ..evaluation.fair_test import FAIR
from ..evaluation.results import EvaluationUnit, records
from .grouping import find_segments
from .results import Centres, Mark, Point, Segment, SegmentScore, SegmentsSummary, SegmentTest
from .verdict import verdict

_ITEMS, _EXAMPLE_TRAITS = 5, 4
_UNLIKELY = 0.01  # the chance that so many of an item's users would fall in one segment by luck


def of_profiles(
    profiles: Mapping[str, Profile], context: RunContext, method: str, seed: int, asked: int = 0
) -> SegmentsSummary:
    """Segments with no scores. `asked` is how many users were meant to have a profile."""
    grouping = find_segments(profiles, context.reader, seed)
    items = _telling_items(grouping.segments, profiles, context.dataset)
    texts = {user: [trait.text for trait in profile.traits] for user, profile in profiles.items()}
    summary = SegmentsSummary(
        method=method,
        engine=" and ".join(sorted({profile.engine for profile in profiles.values()})),
        total=context.dataset.n_users,
        unprofiled=max(0, asked - len(profiles)),
        segments=[
            segment.model_copy(
                update={"items": own, "example": tuple(texts[segment.users[0]][:_EXAMPLE_TRAITS])}
            )
            for segment, own in zip(grouping.segments, items, strict=True)
        ],
        structure=grouping.structure,
        test=None,
        centres=Centres(features=grouping.features, rows=grouping.centres.round(4).tolist()),
        points=[
            Point(user=user, x=x, y=y, score=None, trait="".join(texts[user][:1]))
            for user, (x, y) in grouping.positions().items()
        ],
    )
    return summary.model_copy(update={"verdict": verdict(summary)})


def of_evaluation(
    units: Sequence[EvaluationUnit], context: RunContext, method: str, seed: int, negatives: str
) -> SegmentsSummary:
    """The method's segments on its first engine, scored on one of the run's questions."""
    plays = [(unit.user, play) for unit in units for play in unit.plays if play.method == method]
    engine = next((play.engine for _, play in plays), "")
    ids = {user: play.profile for user, play in reversed(plays) if play.engine == engine}
    profiles = {user: found for user, key in ids.items() if (found := context.store.find(key))}
    summary = of_profiles(profiles, context, method, seed, len(units))

    answers = [
        record
        for unit in units
        for record in records(unit)
        if (record.method, record.engine) == (method, engine)
        and record.instance.user in profiles
        and record.condition in ("", FAIR)
        and record.instance.question.output == "set"
    ]
    if not answers:
        return summary
    # The fair test if there is one, then the setting with the most users, then the fewest picks.
    reach = Counter((record.condition, record.setting) for record in answers)
    condition, setting = max(reach, key=lambda key: (key[0] == FAIR, reach[key], -key[1].picks))
    answers = [r for r in answers if (r.condition, r.setting) == (condition, setting)]
    found_by: dict[str, list[float]] = {}
    for record in answers:
        hits = set(record.decision.items) & set(record.instance.positives)
        found_by.setdefault(record.instance.user, []).append(len(hits) / setting.picks)
    scores = {user: float(np.mean(found_by[user])) for user in sorted(found_by)}
    each = setting.picks * len(answers) / len(scores)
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
            invalid=sum(bool(record.decision.invalid) for record in answers),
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
) -> list[tuple[Mark, ...]]:
    """For each segment, the items in its profiles' windows that it has most beyond the others."""
    from scipy.stats import hypergeom

    counts = [Counter(i for user in s.users for i in set(profiles[user].window)) for s in segments]
    everyone: Counter[str] = sum(counts, Counter())
    marks = []
    for segment, own in zip(segments, counts, strict=True):
        size, others = len(segment.users), max(1, len(profiles) - len(segment.users))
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
                Mark(label=i.label, inside=shares[i.id][0], outside=shares[i.id][1]) for i in items
            )
        )
    return marks
