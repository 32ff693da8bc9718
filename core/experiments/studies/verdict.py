"""Each study's findings in plain words."""

from collections.abc import Sequence
from typing import TypeVar

from ...recommenders.references import REFERENCE_ENGINE, REFERENCES
from ..evaluation.results import Entrant, EvaluationSummary, Gap, Score
from ..evaluation.verdict import (
    entrant_name,
    find_pair,
    gap_text,
    pair_sentence,
    several_engines,
    users_text,
    verdict,
)
from .results import StudySummary

_Row = TypeVar("_Row", bound=Entrant)
_MOST = 0.9


def position(summary: StudySummary) -> str:
    rows = _own(summary.findings)
    flagged = [row for row in rows if row.flagged]
    said = [
        f"{_name(summary, row)} is swayed by position: nDCG@5, {row.effect}, is {_gap(row)}."
        for row in flagged
    ]
    swayed = {_name(summary, row) for row in flagged}
    if fair := [row for row in rows if _name(summary, row) not in swayed]:
        reach = max(max(abs(row.low), abs(row.high)) for row in fair)
        limit = f"any effect on nDCG@5 is within {reach:.2f}" if reach else "nDCG@5 does not move"
        said.append(
            f"With {users_text(fair[0].users)}, no position bias shows in "
            f"{_names(summary, fair)}: {limit}."
        )
    said += [
        f"For scale, position-biased loses {_gap(row)} along its fitted line."
        for row in summary.findings
        if (row.method, row.effect) == ("position-biased", "first minus last")
    ]
    return " ".join(said)


def popularity(summary: StudySummary) -> str:
    leans = [row for row in summary.findings if row.effect == "lean"]
    said = [
        f"{_name(summary, row)} follows popularity: its wrong picks are {100 * row.gap:.0f} "
        f"percentiles more popular than those on offer (95% interval {100 * row.low:.0f} to "
        f"{100 * row.high:.0f})."
        for row in _own(leans)
        if row.flagged
    ]
    if unflagged := [row for row in _own(leans) if not row.flagged]:
        users = users_text(max(row.users for row in unflagged))
        said.append(
            f"With {users}, no marked lean to popular items shows in {_names(summary, unflagged)}."
        )
    means = {(r.engine, r.method, r.condition): r.mean for r in summary.results}
    matched = [row for row in _own(summary.results) if row.condition == "matched"]
    shown = sorted(matched, key=lambda row: -row.mean)[:1]
    shown += [r for r in summary.results if _is(r, "popularity", "matched") and r not in shown]
    moves = [
        f"{_name(summary, row)} from {before:.2f} to {row.mean:.2f}"
        for row in shown
        if (before := means.get((row.engine, row.method, "uniform"))) is not None
    ]
    if moves:
        said.append(f"Matched negatives take {', and '.join(moves)}; chance is 0.30.")
    return " ".join(said)


def history(summary: StudySummary) -> str:
    rows = _own([row for row in summary.findings if row.method != "none"])
    said = [
        f"From 5 events to 25, {_name(summary, row)}'s overlap@3:10 "
        f"{'rises' if row.gap > 0 else 'changes'} by {_gap(row)}."
        for row in rows
        if row.flagged
    ]
    if flat := [row for row in rows if not row.flagged]:
        said.append(
            f"For {_names(summary, flat)}, 5 events and 25 can't be told apart with "
            f"{users_text(flat[0].users)}."
        )
    return " ".join(said) or "None of these methods reads the window, so nothing varies."


def passes(summary: StudySummary) -> str:
    means: dict[str, list[float]] = {}
    for row in summary.results:
        if row.metric == "distinct_traits":
            means.setdefault(row.engine, []).append(row.mean)
    return " ".join(_passes_on(engine, counts) for engine, counts in means.items())


def _passes_on(engine: str, means: Sequence[float]) -> str:
    if not means[-1]:
        return f"On {engine}, no pass found a trait."
    enough = next(n for n, mean in enumerate(means, 1) if mean >= _MOST * means[-1])
    ending = (
        "the count is still rising at the fifth."
        if enough == len(means)
        else f"it takes {enough} to find {_MOST:.0%} of what five find."
    )
    return (
        f"On {engine}, one pass finds {means[0]:.1f} distinct traits, three find {means[2]:.1f} "
        f"and five {means[-1]:.1f}: {ending}"
    )


def priors(summary: StudySummary) -> str:
    said = []
    for sampler in ("uniform", "matched"):
        rows = [row for row in summary.findings if row.condition.endswith(f"/{sampler}")]
        if flagged := [row for row in rows if row.flagged]:
            best = max(flagged, key=lambda row: row.gap)
            said.append(
                f"Under {sampler} negatives, seeing {best.condition.partition('/')[0]} lifts "
                f"{_name(summary, best)} above chance by {_gap(best)}."
            )
        elif rows:
            said.append(
                f"Under {sampler} negatives, no set of fields lifts {_names(summary, rows)} above "
                f"chance with {users_text(rows[0].users)}."
            )
    return " ".join(said) or "The references do not read the fields, so nothing varies."


def backbones(summary: StudySummary) -> str:
    rows = [row for row in _own(summary.results) if row.metric == "overlap@3:10"]
    engines = list(dict.fromkeys(row.engine for row in rows if row.engine != REFERENCE_ENGINE))
    if len(engines) < 2:
        alone = EvaluationSummary(results=summary.results, pairs=summary.pairs, ndcg=summary.ndcg)
        return f"{verdict(alone)} That is one engine: add another to compare them."
    best = [max((r for r in rows if r.engine == e), key=lambda r: r.mean) for e in engines]
    best.sort(key=lambda row: -row.mean)
    leaders = "; ".join(f"{r.method} on {r.engine} ({r.mean:.2f})" for r in best)
    pair = find_pair(summary.pairs, best[0], best[1])
    tested = f" {pair_sentence(pair, several=True)}" if pair else ""
    return f"Each engine's best on overlap@3:10 is: {leaders}.{tested}"


def _gap(row: Gap) -> str:
    return gap_text(row, named=True)


def _own(rows: Sequence[_Row]) -> list[_Row]:
    """The rows of the methods under study, or of the references if there are no others."""
    return [row for row in rows if row.method not in REFERENCES] or list(rows)


def _is(row: Score, method: str, condition: str) -> bool:
    return (row.method, row.condition) == (method, condition)


def _name(summary: StudySummary, row: Entrant) -> str:
    return entrant_name(row, several_engines(summary.results))


def _names(summary: StudySummary, rows: Sequence[Entrant]) -> str:
    *others, last = dict.fromkeys(_name(summary, row) for row in rows)
    return f"{', '.join(others)} or {last}" if others else last
