"""Two evaluations side by side: how their settings differ, and which of their scores really do."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from ...charts.intervals import interval_panels
from ...charts.sections import Block, Chart, Lead, Part, Section, Table
from ...domain import Json, method_name
from ...domain.wording import count, how_large, listed
from ...recommenders.references import REFERENCE_ENGINE, REFERENCES
from ...runs.scoring.figures import label, metric_title, score_mark
from ...runs.scoring.results import Entrant, Gap
from ...runs.scoring.scores import Cells, Key, Totals
from ...runs.scoring.summary import rounded, tested_gap
from ...runs.scoring.tables import gap_columns, number_text
from ...runs.scoring.wording import claim_again, entrant_name, metric_words
from ...stats.intervals import Estimate, holm
from .one_test import OneTest


class RunGap(Gap, Entrant):
    """A method's `mean` in one run minus its `other_mean` in another."""

    other_engine: str
    metric: str
    paired: bool
    mean: float
    other_mean: float


def comparison_parts(test: OneTest, other: OneTest, *, same_data: bool) -> list[Part]:
    """Lay out a test beside one of another, stored run, for each metric that they share."""
    shared = [metric for metric in test.metrics if metric in other.metrics]
    if not shared:
        return [Section("Two runs", [Lead("These two runs have no task in common.")])]
    return [test.by_metric(partial(_on_metric, test, other, same_data), shared)]


def _on_metric(test: OneTest, other: OneTest, same_data: bool, metric: str) -> list[Part]:
    gaps = run_gaps(test.cells, other.cells, metric, same_data=same_data)
    blocks: list[Block] = [Lead(gaps_sentence(gaps))]
    if test.results.run:
        blocks.append(differences(_settings(test), _settings(other)))
    caption = f"The other run: {other.results.about.rstrip('.')}."
    if test.summary.ndcg != other.summary.ndcg:
        caption += " The two runs define nDCG differently."
    blocks.append(Chart("two-runs", partial(_figure, test, other, metric), caption))
    table = Table("two-runs", partial(_gap_table, gaps))
    return [Section("Two runs", blocks), Section("", [_whose_gaps(gaps), table])]


def run_gaps(first: Cells, second: Cells, metric: str, *, same_data: bool) -> list[RunGap]:
    """For each method that both runs have, the first run's score minus the second's.

    Where the runs share at least half of the smaller one's users, the test is paired, and the
    means are those users'.
    """
    ours = _of_metric(first, metric)
    theirs = _of_metric(second, metric)
    tests = []
    for key, totals in ours.items():
        alike = [other for other in theirs if other.method == key.method]
        if not alike:
            continue
        match = next((other for other in alike if other.engine == key.engine), alike[0])
        other = theirs[match]
        shared = [user for user in totals.rows if same_data and user in other.rows]
        paired = 2 * len(shared) >= min(len(totals.rows), len(other.rows))
        gap = totals.minus(other, metric) if paired else _unpaired(totals, other, metric)
        assert gap
        one, two = (rounded(t.value(metric, shared if paired else None)) for t in (totals, other))
        row = partial(
            RunGap,
            engine=key.engine,
            method=key.method,
            other_engine=match.engine,
            metric=metric,
            paired=paired,
            mean=one,
            other_mean=two,
        )
        tests.append((row, gap, totals))
    return [
        row(**dict(tested_gap(gap, p, level, totals.ceiling(metric))))
        for (row, gap, totals), (p, level) in zip(
            tests, holm([gap.p for _, gap, _ in tests]), strict=True
        )
    ]


def gaps_sentence(gaps: list[RunGap]) -> str:
    """Say how many scores really differ, and give the largest such gap."""
    if not gaps:
        return "These two runs have no method in common on this metric."
    real = [row for row in gaps if row.real]
    if not real:
        return "No method's score can be told apart between the two runs."
    agents = [row for row in real if row.engine != REFERENCE_ENGINE]
    most = max(agents or real, key=lambda row: abs(row.gap))
    words = metric_words(most.metric)
    size = how_large(most.gap, most.other_mean)
    differ = "differs" if len(real) == 1 else "differ"
    return (
        f"{len(real)} of {len(gaps)} scores really {differ} between the runs. "
        f"{entrant_name(most, False)} {words.claim.format(words.number(most.mean))} in this run, "
        f"and {claim_again(most.metric, most.other_mean)} in the other, a {size} gap."
    )


def _whose_gaps(gaps: list[RunGap]) -> str:
    """Say which users the gaps rest on."""
    if paired := [row.users for row in gaps if row.paired]:
        return (
            f"The sentence and the table use only the {count(max(paired), 'user')} that both runs "
            "share. The chart shows each run's own users, so its figures can differ."
        )
    return "The runs share too few users to be paired, so each is taken with all of its own."


def differences(first: Json, second: Json) -> str:
    """What differs between two runs, from each one's settings by name."""
    ours = _flat(first)
    theirs = _flat(second)
    said = [
        f"{name} ({ours.get(name, 'not set')} here; {theirs.get(name, 'not set')} there)"
        for name in ours | theirs
        if ours.get(name) != theirs.get(name)
    ]
    return f"The runs differ in {listed(said)}." if said else "The runs have the same settings."


def _settings(test: OneTest) -> Json:
    """Give all that can differ between two stored runs' tests, as a person would name it."""
    assert test.results.run
    spec = test.results.spec
    return spec.model_dump(mode="json", exclude={"fair_test"}) | {
        "dataset": test.results.run.dataset_name,
        "methods": [method_name(method) for method in spec.methods],
        "tasks": list(spec.tasks) or "all",
        "users": test.summary.cohort.users if test.summary.cohort else spec.users,
        "cohort": str(spec.cohort),
        "negatives": test.summary.negatives,
        "engines": [engine.name for engine in spec.engines],
        "profile_engine": spec.profile_engine.name if spec.profile_engine else None,
    }


def _figure(test: OneTest, other: OneTest, metric: str) -> go.Figure:
    several = test.several or other.several
    runs = ((test, "This run", "circle"), (other, "The other run", "square-open"))
    marks = [
        score_mark(row, metric_title(metric), label(row, several), series, symbol)
        for run, series, symbol in runs
        for row in run.rows
        if row.metric == metric
    ]
    shaded = [label(row, several) for row in (*test.rows, *other.rows) if row.method in REFERENCES]
    return interval_panels(marks, shaded=shaded)


def _gap_table(gaps: Sequence[RunGap]) -> pd.DataFrame:
    lines = [
        {
            "metric": gap.metric,
            "method": gap.method,
            "engine": gap.engine,
            "this run": number_text(gap.mean, gap.metric),
            "other engine": gap.other_engine,
            "other run": number_text(gap.other_mean, gap.metric),
            **gap_columns(gap, gap.metric),
            "verdict": "real" if gap.real else "can't be told apart",
            "test": "paired, shared users only" if gap.paired else "unpaired, all users",
        }
        for gap in gaps
    ]
    return pd.DataFrame(lines)


def _flat(settings: Json, group: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in settings.items():
        name = f"{group} {key}".strip().replace("_", " ")
        if isinstance(value, dict):
            flat |= _flat(value, name)
        elif isinstance(value, bool):
            flat[name] = "on" if value else "off"
        elif value or value == 0:
            flat[name] = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return flat


def _of_metric(cells: Cells, metric: str) -> Mapping[Key, Totals]:
    return {key: cell.every for key, cell in cells.items() if metric in key.setting.metrics}


def _unpaired(first: Totals, second: Totals, metric: str) -> Estimate:
    """The smaller run's degrees of freedom stand in for Welch's, which errs on the safe side."""
    one = first.estimate(metric)
    other = second.estimate(metric)
    error = math.hypot(one.error, other.error)
    return Estimate(one.value - other.value, error, min(one.users, other.users))
