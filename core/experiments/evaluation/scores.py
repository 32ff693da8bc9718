"""The first view of an evaluation: each method's mean score, against the references."""

from collections.abc import Callable, Sequence
from functools import partial

import plotly.graph_objects as go

from ...charts.sections import Chart, Lead, Part, Section, Slot, Switch, Terms, View, choice
from ...runs.scoring.figures import metric_title, samplers_figure, scores_figure
from ...runs.scoring.tables import PAPER_TABLES
from ...runs.scoring.verdict import headline_metric, verdict
from ...runs.scoring.wording import name_of_test
from ...tasks import FAIR, PAPER, TASKS
from .one_test import EvaluationResults, OneTest, tests_of
from .published import CAVEAT, OFF, by_source, published

_EVERY_TASK = "every task"
_DOTS = (
    "A dot is the mean over users and its line the 95% interval. References, on the grey band, are "
    "yardsticks and not simulated users."
)
_BOTH_TESTS = (
    "Both tests hide the same real choices among other candidates. In the fair test those are "
    "other people's choices, so that only knowing the person helps; what a method gains in the "
    "other test can come from what was current or popular."
)
_TERMS = Terms(
    (
        "real choices found",
        "ranking score",
        "rating error",
        "95% interval",
        "large gap",
        "reference",
    )
)


def score_parts(results: EvaluationResults) -> list[Part]:
    """Lay out the scores, with the paper's published figures beside them if those are asked for."""
    key = Section("", [Slot("method-key"), _TERMS])
    return [by_source(partial(_by_test, results)), key]


def _by_test(results: EvaluationResults, source: str) -> list[Part]:
    """Two tests start side by side. Published figures start beside the paper's test alone."""
    tests = tests_of(results)
    views = {}
    if len(tests) > 1 and source == OFF:
        views["both"] = View("Both tests", partial(_both_tests, results))
    for negatives, test in tests.items():
        views[negatives] = View(name_of_test(negatives), partial(_by_task, test, source))
    default = PAPER if source != OFF and PAPER in tests else None
    return [Switch("test", views, default=default)]


def _both_tests(results: EvaluationResults) -> list[Part]:
    summary = results.summary
    metric = headline_metric([row for row in summary.results if row.condition == FAIR])
    # A row's condition is what a click on its dot reports, so here it names the row's test.
    rows_by_test = {
        negatives: [
            row.model_copy(update={"condition": negatives})
            for row in test.rows
            if row.metric == metric
        ]
        for negatives, test in tests_of(results).items()
    }
    figure = partial(samplers_figure, rows_by_test, summary.ndcg, summary.dated)
    title = f"{metric_title(metric, ', ')}, in both tests"
    return [_section(title, verdict(summary, metric), figure, f"{_BOTH_TESTS} {_DOTS}")]


def _by_task(test: OneTest, source: str) -> list[Part]:
    """Offer each task's metrics, and first the headline metric of every task."""
    groups = {}
    for task, metrics in zip(TASKS, PAPER_TABLES.values(), strict=True):
        if scored := [metric for metric in metrics if metric in test.metrics]:
            groups[task] = scored
    labels = {task: TASKS[task].title for task in groups}
    if len(groups) > 1:
        groups[_EVERY_TASK] = [_headline(test, metrics) for metrics in groups.values()]
        labels = {_EVERY_TASK: "Every task"} | labels
    return [
        choice("metrics", "Metrics of", labels, lambda name: _scores(test, groups[name], source))
    ]


def _scores(test: OneTest, metrics: Sequence[str], source: str) -> list[Part]:
    theirs = None
    caption = _DOTS
    if source != OFF:
        # Only the rating task, which is Table 3, is the same under any negatives.
        comparable = (1, 2, 3) if test.summary.negatives == PAPER else (3,)
        theirs = published(*comparable, dataset=source)
        caption += f" {CAVEAT}"
    figure = partial(scores_figure, test.rows, metrics, test.summary.ndcg, theirs)
    lead = verdict(test.summary, _headline(test, metrics))
    return [_section(test.titled("Scores"), lead, figure, caption)]


def _section(title: str, lead: str, figure: Callable[[], go.Figure], caption: str) -> Section:
    return Section(title, [Lead(lead), Chart("scores", figure, caption)])


def _headline(test: OneTest, metrics: Sequence[str]) -> str:
    return headline_metric([row for row in test.rows if row.metric in metrics])
