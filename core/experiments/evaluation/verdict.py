"""Results in plain words."""

import math
from collections.abc import Iterable, Sequence

from ...recommenders.references import FREE_REFERENCES, REFERENCE_ENGINE, REFERENCES
from ...tasks import chance_level
from .results import Entrant, EvaluationSummary, Gap, PairedTest, Score
from .scores import LOWER_IS_BETTER

_HEADLINES = ("overlap@3:10", "ndcg@10", "overlap@1:10", "rmse")
_HOPELESS = 20_000


def headline_metric(results: Sequence[Score]) -> str:
    """The metric to lead with: the paper's favourite, unless most users could not take part."""
    users = {row.metric: 0 for row in results}
    for row in results:
        users[row.metric] = max(users[row.metric], row.users)
    full = [metric for metric, count in users.items() if 2 * count >= max(users.values())]
    return next(metric for metric in (*_HEADLINES, *full) if metric in full)


def ranked(results: Sequence[Score], metric: str) -> list[Score]:
    """The metric's rows, best first."""
    sign = 1 if metric in LOWER_IS_BETTER else -1
    return sorted((r for r in results if r.metric == metric), key=lambda r: sign * r.mean)


def verdict(summary: EvaluationSummary, metric: str | None = None) -> str:
    """The best method against `apg` or else the next best, and against the strongest reference."""
    results, pairs = summary.results, summary.pairs
    if not results:
        return "There are no results yet."
    metric = metric or headline_metric(results)
    rows = ranked(results, metric)
    methods = [row for row in rows if row.method not in REFERENCES] or rows
    best, several = methods[0], several_engines(results)
    # Where it does not lead, the paper's method is still the one that people ask about.
    rivals = ([row for row in methods[1:] if row.method == "apg" != best.method] or methods[1:])[:1]
    # A tie at the top says little, so also name the best method that is really behind.
    behind = [row for row in methods[1:] if (pair := find_pair(pairs, best, row)) and pair.real]
    rivals += behind[:1] if behind and behind[0] not in rivals else []
    rivals += [r for r in rows if r.method in FREE_REFERENCES and r not in (best, *rivals)][:1]
    name = entrant_name(best, several)
    subject = f"the leading method, {name}," if len(methods) > 1 else name
    level = chance_level(metric, summary.ndcg)
    chance = "" if level is None else f"; guessing scores {level:.2f}"
    opening = (
        f"On {metric}, {subject} scores {best.mean:.2f} (95% interval {best.low:.2f} to "
        f"{best.high:.2f}), with {users_text(best.users)}{chance}."
    )
    tests = [pair for rival in rivals if (pair := find_pair(pairs, best, rival))]
    return " ".join([opening, *(pair_sentence(pair, several) for pair in tests)])


def pair_sentence(pair: PairedTest, several: bool = False) -> str:
    """One paired test, such as "apg beats agent4rec by 0.06, from 0.03 to 0.09."."""
    first = entrant_name(pair, several)
    second = entrant_name(pair.rival, several)
    if pair.real:
        return f"{first} beats {second} by {gap_text(pair)}."
    if pair.low == pair.high == 0:
        return f"{first} and {second} score the same for every user."
    told = f"{first} and {second} can't be told apart with {users_text(pair.users)}"
    if pair.users < 2:
        return f"{told}."
    if pair.needed is None or pair.needed > _HOPELESS:
        return f"{told}: the gap is {gap_text(pair)}."
    return f"{told}; about {_roughly(pair.needed):,} would do."


def gap_text(test: Gap, *, named: bool = False) -> str:
    """A gap and its interval, with enough digits to show that it is not zero.

    The interval is `named` where "from 0.5 to 0.7" could pass for a change.
    """
    digits = 2 if min(abs(test.gap), abs(test.low), abs(test.high)) >= 0.005 else 3
    gap, low, high = (
        f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")
        for value in (test.gap, test.low, test.high)
    )
    return f"{gap} (95% interval {low} to {high})" if named else f"{gap}, from {low} to {high}"


def several_engines(rows: Iterable[Entrant]) -> bool:
    """Whether a method's name alone would be ambiguous."""
    agents = (row for row in rows if row.method != "position-biased")
    return len({row.engine for row in agents} - {REFERENCE_ENGINE}) > 1


def entrant_name(entrant: Entrant, several: bool) -> str:
    """A method as a sentence names it. A bare "none" would read as "no method"."""
    engine, method = entrant.who
    name = "none (no profile)" if method == "none" else method
    return f"{name} on {engine}" if several and engine != REFERENCE_ENGINE else name


def users_text(count: int) -> str:
    return f"{count:,} user{'' if count == 1 else 's'}"


def find_pair(pairs: Sequence[PairedTest], first: Score, second: Score) -> PairedTest | None:
    """The test between two results of one metric."""
    wanted = {first.who, second.who}
    alike = (pair for pair in pairs if pair.metric == first.metric)
    return next((pair for pair in alike if {pair.who, pair.rival.who} == wanted), None)


def _roughly(number: int) -> int:
    """Rounded up to two significant digits."""
    unit = 10 ** max(0, len(str(number)) - 2)
    return int(math.ceil(number / unit) * unit)
