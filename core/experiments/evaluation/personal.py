"""Each method's personal correlation, which shows whether its ratings hold anything personal."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from ...datasets import Dataset
from ...runs.scoring.results import EvaluationUnit, Score, records
from ...runs.scoring.summary import rounded
from ...stats.personal import cross_products, personal_correlation
from ...tasks import answer_ratings

METRIC = "personal correlation"
_FEWEST_USERS = 5


def personal_rows(
    units: Iterable[EvaluationUnit], dataset: Dataset, scores: Sequence[Score]
) -> list[Score]:
    """Compute it for each entrant that has a rating error among the `scores`, in their order."""
    entrants = [row for row in scores if row.metric == "rmse" and row.users >= _FEWEST_USERS]
    if not entrants:
        return []
    sums: dict[tuple[str, str], dict[str, np.ndarray]] = defaultdict(dict)
    for unit in units:
        for who, answers in _rating_answers(unit).items():
            sums[who][unit.user] = user_sums(answers, dataset)
    rows = []
    for entrant in entrants:
        by_user = sums[entrant.who]
        value, low, high = personal_correlation(np.array([by_user[u] for u in sorted(by_user)]))
        row = Score(
            engine=entrant.engine,
            method=entrant.method,
            metric=METRIC,
            mean=rounded(value),
            low=rounded(low),
            high=rounded(high),
            users=len(by_user),
        )
        rows.append(row)
    return rows


def _rating_answers(unit: EvaluationUnit) -> dict[tuple[str, str], list[tuple[str, float, float]]]:
    """List each entrant's rated items, each with its predicted and its real rating."""
    answers = defaultdict(list)
    ratings = [
        play for play in unit.plays if any(unit.instances[number].scale for number in play.answers)
    ]
    for record in records(unit.model_copy(update={"plays": ratings})):
        given = answer_ratings(record.instance, record.decision)
        for item, real in record.instance.ratings.items():
            answers[record.engine, record.method].append((item, given[item], real))
    return answers


def user_sums(answers: Sequence[tuple[str, float, float]], dataset: Dataset) -> np.ndarray:
    """Sum up one user's items, each with its predicted and real rating, for the correlation."""
    items, predicted, real = zip(*answers, strict=True)
    positions = dataset.positions_of(items)
    means = np.nan_to_num(dataset.item_ratings[positions], nan=dataset.mean_rating or 0.0)
    popularity = np.log1p(dataset.popularity[positions])
    return cross_products(np.column_stack([predicted, real, means, popularity]))
