"""Results in plain words."""

import math
from collections.abc import Sequence

from ...domain.wording import count, how_large
from ...profiles import METHODS
from ...recommenders.references import FREE_REFERENCES, REFERENCES
from ...tasks import FAIR, chance_level
from .fair_test import split_tests
from .results import EvaluationSummary, PairedTest, Score
from .scores import LOWER_IS_BETTER
from .wording import (
    ONE_USER,
    claim,
    claim_again,
    entrant_name,
    gap_text,
    metric_words,
    name_of_test,
    other_candidates,
    several_engines,
)

_HEADLINES = ("overlap@3:10", "ndcg@10", "overlap@1:10", "rmse")
_HOPELESS = 20_000


def headline_metric(results: Sequence[Score]) -> str:
    """Choose the metric to lead with: the paper's favourite, unless it leaves out most users."""
    users = {row.metric: 0 for row in results}
    for row in results:
        users[row.metric] = max(users[row.metric], row.users)
    most = max(users.values())
    full = [
        metric for metric, count in users.items() if 2 * count >= most and count >= min(2, most)
    ]
    return next(metric for metric in (*_HEADLINES, *full) if metric in full)


def ranked(results: Sequence[Score], metric: str) -> list[Score]:
    """Sort a metric's rows, the best first. A tie goes to `apg`, and one user's score is last."""
    sign = 1 if metric in LOWER_IS_BETTER else -1
    rows = (row for row in results if row.metric == metric)
    return sorted(rows, key=lambda row: (row.users < 2, sign * row.mean, row.method != "apg"))


def verdict(summary: EvaluationSummary, metric: str | None = None) -> str:
    """Compare the best method with guessing, with its rivals, and with itself in the other test.

    A method that is not built in comes before those that are.
    """
    if not summary.results:
        return "There are no results yet."
    test, *others = split_tests(summary).values()
    metric = metric or headline_metric(test.results)
    rows = ranked(test.results, metric)
    if rows[0].users < 2:
        return unavailable(metric)
    rows = [row for row in rows if row.users > 1]
    methods = [row for row in rows if row.method not in REFERENCES] or rows
    methods.sort(key=lambda row: row.method in METHODS)  # whoever tests their own asks about that
    best = methods[0]
    several = several_engines(summary.results)
    opening = f"{entrant_name(best, several)} {claim(best)}"
    rivals = _rivals(test.pairs, rows, methods, several)
    if (level := chance_level(metric, summary.ndcg)) is None:
        return " ".join([f"{opening}.", *rivals])
    opening = f"{setting_text(test)}{opening}; guessing {claim_again(metric, level)}."
    beside = [
        _in_other_test(other, row, several)
        for other in others
        for row in other.results
        if (row.who, row.metric) == (best.who, metric)
    ]
    return " ".join([opening, *rivals, *beside])


def _in_other_test(test: EvaluationSummary, row: Score, several: bool) -> str:
    """The same method's score in another test, and the reference that leads there, if one does."""
    top = ranked(test.results, row.metric)[0]
    said = [row, top] if top.method in REFERENCES and top.mean != row.mean else [row]
    scores = (f"{entrant_name(one, several)} {claim_again(one.metric, one.mean)}" for one in said)
    return f"{setting_text(test)}{', but the reference '.join(scores)}."


def setting_text(test: EvaluationSummary) -> str:
    """Begin a sentence by naming the test, such as "In the fair test, among ..."."""
    if not test.negatives:
        return ""
    among = f"among {other_candidates(test.negatives, test.dated)}, "
    if test.negatives in (FAIR, "uniform"):
        return f"In the {name_of_test(test.negatives).lower()}, {among}"
    return f"Choosing {among}"


def unavailable(metric: str) -> str:
    """Say that a metric has no score, because only one user took part."""
    return f"The score for “{metric_words(metric).title.lower()}” is unavailable: {ONE_USER}."


def _rivals(
    pairs: Sequence[PairedTest], rows: Sequence[Score], methods: Sequence[Score], several: bool
) -> list[str]:
    """The best method against the tuned reference, any other that leads, and the next method."""
    best, *rest = methods
    # Where it does not lead, the paper's method is still the one that people ask about.
    rival = ([row for row in rest if row.method == "apg" != best.method] or rest)[:1]
    said = [
        pair_sentence(pair, row.mean, several)
        for row in rival
        if (pair := find_pair(pairs, best, row))
    ]
    ahead = rows[: rows.index(best)]
    free = [row for row in rows if row.method in FREE_REFERENCES and row not in methods]
    tuned = [row for row in free if row.method == "tuned"]
    leading = [row for row in ahead[:1] if row.method in REFERENCES and row not in tuned]
    compared = []
    for row in [*leading, *tuned] or free[:1]:
        pair = find_pair(pairs, best, row)
        if pair and (row in ahead or row.method != "chance"):
            compared.append(_against_reference(best, row, row in ahead, pair.real, several))
    return [*compared, *said]


def _against_reference(best: Score, row: Score, is_ahead: bool, real: bool, several: bool) -> str:
    """Say how a reference did beside the best method, and whether the gap is `real`."""
    name = f"The reference {entrant_name(row, several)}"
    if row.method == "tuned":
        name = "A tuned recommender"
    score = claim_again(row.metric, row.mean)
    if not real and score == claim_again(best.metric, best.mean):
        return f"{name} does as well."
    if not real:
        if is_ahead:
            return f"{name} does better, though that may be luck: it {score}."
        return f"{name} {score}, too close to tell apart."
    size = how_large(best.mean - row.mean, row.mean)
    return f"{name} does {'better' if is_ahead else 'worse'}, by a {size} gap: it {score}."


def pair_sentence(pair: PairedTest, theirs: float, several: bool = False) -> str:
    """Put one paired test into words. `theirs` is the score of the method that is behind."""
    first, second = entrant_name(pair, several), entrant_name(pair.rival, several)
    if pair.real:
        size = how_large(pair.gap, theirs)
        return f"{first} beats {second} by {gap_text(pair, pair.metric)}, a {size} gap."
    told = f"{first} and {second} can't be told apart with {count(pair.users, 'user')}"
    if pair.users < 2:
        return f"{told}."
    if pair.gap == 0:
        return f"{first} and {second} score the same on this measure."
    if pair.needed is None or pair.needed > _HOPELESS:
        return f"{told}: the gap is {gap_text(pair, pair.metric)}."
    return f"{told}; that would take about {_roughly(pair.needed):,}."


def find_pair(pairs: Sequence[PairedTest], first: Score, second: Score) -> PairedTest | None:
    """Find the paired test between two scores on one metric."""
    wanted = {first.who, second.who}
    alike = (pair for pair in pairs if pair.metric == first.metric)
    return next((pair for pair in alike if {pair.who, pair.rival.who} == wanted), None)


def _roughly(number: int) -> int:
    """Rounded up to two significant digits."""
    unit = 10 ** max(0, len(str(number)) - 2)
    return int(math.ceil(number / unit) * unit)
