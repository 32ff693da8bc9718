"""A run's rows as tables for people to read."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from ...domain.wording import with_interval
from ...tasks import FAIR
from .fair_test import split_tests
from .results import EvaluationSummary, Gap, PairedTest, Score
from .wording import UNAVAILABLE, metric_words, name_of_test, several_engines

PAPER_TABLES = {
    "Table 1: pick what they chose": ("overlap@1:10", "overlap@3:10", "overlap@5:10"),
    "Table 2: rank": ("ndcg@5", "ndcg@10", "hr@3"),
    "Table 3: rate": ("rmse", "jsd", "js_distance"),
}


def score_table(rows: Sequence[Score]) -> pd.DataFrame:
    """Lay out means with their intervals, in a row for each method and a column for each metric.

    A study's conditions get a row each.
    """
    named = ["method", "engine", "condition"]
    if all(row.condition in ("", row.engine) for row in rows):
        named.remove("condition")
    groups: dict[tuple[str, ...], list[Score]] = {}
    for row in rows:
        groups.setdefault(tuple(getattr(row, name) for name in named), []).append(row)
    methods = list(dict.fromkeys(row.method for row in rows))
    unusable = any(row.invalid for row in rows)
    metrics = list(dict.fromkeys(row.metric for row in rows))
    lines = []
    for names, group in sorted(groups.items(), key=lambda pair: methods.index(pair[0][0])):
        line = dict(zip(named, names, strict=True)) | dict.fromkeys(metrics, "–")
        line |= {row.metric: score_text(row) for row in group}
        line["users"] = _each([f"{row.users:,}" for row in group])
        if unusable:
            line["invalid"] = _each([f"{row.invalid:,}" for row in group])
        lines.append(line)
        if any(row.invalid and row.answers for row in group):
            valid = {row.metric: number_text(row.valid_mean, row.metric) for row in group}
            blank = {"method": f"{names[0]}, valid only", "users": "", "invalid": ""}
            lines.append(line | valid | blank)
    return pd.DataFrame(lines)


class PaperTable(NamedTuple):
    """The rows of one of the paper's tables. `fair` marks the fair test's, if there are two."""

    number: int
    title: str
    rows: list[Score]
    fair: bool


def tables_by_test(summary: EvaluationSummary) -> list[PaperTable]:
    """Sort the scores into the paper's tables. One that differs between two tests comes twice."""
    tables = []
    for number, (title, metrics) in enumerate(PAPER_TABLES.items(), 1):
        twice = any(row.condition == FAIR and row.metric in metrics for row in summary.results)
        for condition, test in split_tests(summary).items():
            rows = [row for row in test.results if row.metric in metrics]
            if rows and (twice or not condition):
                which = f" ({name_of_test(test.negatives).lower()})" if twice else ""
                tables.append(PaperTable(number, title + which, rows, bool(condition)))
    return tables


def pair_table(pairs: Sequence[PairedTest]) -> pd.DataFrame:
    """List paired tests: which method is ahead, by how much, and whether that is real."""
    several = several_engines([*pairs, *(pair.rival for pair in pairs)])
    lines = [
        {
            "metric": pair.metric,
            **({"condition": pair.condition} if pair.condition else {}),
            "ahead": pair.method,
            "engine": pair.engine,
            "behind": pair.other,
            **({"its engine": pair.other_engine} if several else {}),
            **gap_columns(pair, pair.metric),
            "verdict": "real" if pair.real else "can't be told apart",
            "users needed": pair.needed,
        }
        for pair in pairs
    ]
    return pd.DataFrame(lines).astype({"users needed": "Int64"} if lines else {})


def score_text(row: Score) -> str:
    """Write a score with its interval. One user's score is not given."""
    if row.users < 2:
        return UNAVAILABLE
    return with_interval(row.mean, row.low, row.high, partial(number_text, metric=row.metric))


def gap_columns(test: Gap, metric: str) -> dict[str, str | int]:
    """Give the columns that every table of tested gaps has."""
    p = "< 0.001" if test.p < 0.001 else f"{test.p:.3f}"
    gap = UNAVAILABLE if test.users < 2 else gap_cell(test.gap, test.low, test.high, metric)
    return {"gap": gap, "p (Holm)": p, "users": test.users}


def gap_cell(gap: float, low: float, high: float, metric: str) -> str:
    """Write a gap with its interval. That between two shares is in percentage points."""

    def number(value: float) -> str:
        return number_text(value, metric).removesuffix("%")

    unit = " points" if metric_words(metric).percent else ""
    return with_interval(number(gap) + unit, low, high, number)


def number_text(value: float | None, metric: str) -> str:
    """Write a metric's value in the form that sentences give it, with a digit more."""
    if value is None:
        return "–"
    form = "z.1%" if metric_words(metric).percent else "z.3f"
    return format(value, form).replace("-", "−")


def _each(texts: Sequence[str]) -> str:
    """One value for each metric, or just one where they agree."""
    return texts[0] if len(set(texts)) == 1 else " / ".join(texts)
