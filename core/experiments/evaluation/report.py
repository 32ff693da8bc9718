"""All of an evaluation's figures and tables, for reports and notebooks."""

from typing import Any

import pandas as pd

from ...charts.sections import Section
from ...runs.scoring.fair_test import split_tests
from ...runs.scoring.figures import both_tests_figure, metric_title, scores_figure
from ...runs.scoring.results import EvaluationSummary
from ...runs.scoring.tables import pair_table, score_table, tables_by_test
from ...runs.scoring.verdict import headline_metric
from ...runs.scoring.wording import name_of_test
from ...tasks import FAIR
from ...workspace.results import Results
from . import one_person
from .rating_figures import distribution_figure, error_figure

_ROWS_SHOWN = 25
CAPTIONS = {
    "scores": (
        "A dot is the mean over users and its line the 95% interval. References, on the grey "
        "band, are yardsticks and not simulated users."
    ),
    "tests": (
        "Both tests hide the same real choices among other candidates. In the fair test those "
        "are other people's choices, so that only knowing the person helps; what a method gains "
        "in the other test can come from what was current or popular."
    ),
    "pairs": (
        "Each pair is tested on the same users and instances, with Holm's correction within a "
        "metric. Intervals are not corrected, so one may miss zero while the gap is not yet real."
    ),
    "distribution": "A faithful agent's bars are as tall as the true ones behind them.",
    "error": (
        "Best is bottom left. Rating everything near the mean lowers the error and spoils the "
        "spread, so neither number is enough alone."
    ),
}


def sections(results: Results[Any, EvaluationSummary]) -> list[Section]:
    summary = results.summary
    if not summary.results:
        return notes_section(summary.notes)
    if summary.one_person:
        return [
            Section("Rating error", [one_person.error_table(summary)], one_person.CAPTION),
            Section(
                "True and simulated ratings",
                [distribution_figure(summary.ratings)],
                CAPTIONS["distribution"],
            ),
            *notes_section(summary.notes),
        ]
    tests, parts = list(split_tests(summary).values()), []
    metric = headline_metric(tests[0].results)
    twice = {row.metric for row in summary.results if row.condition == FAIR}
    if metric in twice:
        title = f"{metric_title(metric, ', ')}, in both tests"
        parts.append(Section(title, [both_tests_figure(summary, metric)], CAPTIONS["tests"]))
    for table in tables_by_test(summary):
        metrics = list(dict.fromkeys(row.metric for row in table.rows))
        figure, task = scores_figure(table.rows, metrics, summary.ndcg), table.title.split(": ")[1]
        parts.append(
            Section(task.capitalize(), [figure, score_table(table.rows)], CAPTIONS["scores"])
        )
    if any(row.metric == "rmse" and row.users > 1 for row in summary.results):
        figure = distribution_figure(summary.ratings)
        parts.append(Section("True and simulated ratings", [figure], CAPTIONS["distribution"]))
        figure = error_figure(summary.results)
        parts.append(Section("Error against spread", [figure], CAPTIONS["error"]))
    for test in tests if metric in twice else tests[:1]:
        if pairs := [pair for pair in test.pairs if pair.metric == metric]:
            which = f" ({name_of_test(test.negatives).lower()})" if metric in twice else ""
            title = f"Which gaps on {metric} are real{which}?"
            parts.append(table_section(title, pair_table(pairs), CAPTIONS["pairs"]))
    return parts + notes_section(summary.notes)


def table_section(title: str, table: pd.DataFrame, about: str) -> Section:
    return Section(title, [table], about, folded=len(table) > _ROWS_SHOWN)


def notes_section(notes: list[str]) -> list[Section]:
    return [Section("Notes", notes)] if notes else []
