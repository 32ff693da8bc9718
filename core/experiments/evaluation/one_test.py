"""One test of an evaluation, which may hold two, as the views of its results need it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ...charts.sections import Part, Switch, choice
from ...runs.scoring.fair_test import cells_of_test, split_tests
from ...runs.scoring.results import EvaluationSummary, EvaluationUnit, Score
from ...runs.scoring.scores import Cells, tally
from ...runs.scoring.tables import PAPER_TABLES
from ...runs.scoring.verdict import headline_metric
from ...runs.scoring.wording import metric_name, name_of_test, several_engines
from ...workspace.results import Results
from .spec import EvaluationSpec

EvaluationResults: TypeAlias = Results[EvaluationSpec, EvaluationSummary]
EVERY_METRIC = [metric for metrics in PAPER_TABLES.values() for metric in metrics]


@dataclass(frozen=True)
class OneTest:
    """The part of `results` whose instances have this `condition`, with a `summary` of its own."""

    results: EvaluationResults
    summary: EvaluationSummary
    condition: str

    @property
    def rows(self) -> list[Score]:
        """The scores, one for each engine, method and metric."""
        return self.summary.results

    @property
    def metrics(self) -> list[str]:
        """The metrics that have scores."""
        return metrics_of(self.rows)

    @property
    def several(self) -> bool:
        """Whether several engines took part, so that a method's name alone is ambiguous."""
        return several_engines(self.rows)

    @property
    def cells(self) -> Cells:
        """Each user's totals. Unlike the rest, they are read from the run's units."""
        return cells_of_test(cells_of(self.results), self.condition)

    def titled(self, title: str) -> str:
        """Add the test's name to a title, if the run holds two tests."""
        if len(tests_of(self.results)) == 1:
            return title
        return f"{title} ({name_of_test(self.summary.negatives).lower()})"

    def by_metric(
        self, lay_out: Callable[[str], Sequence[Part]], metrics: Sequence[str] = ()
    ) -> Switch:
        """Offer a view for each of the `metrics`, or of all, starting at the headline metric."""
        labels = {metric: metric_name(metric) for metric in metrics or self.metrics}
        default = headline_metric([row for row in self.rows if row.metric in labels])
        return choice("metric", "Metric", labels, lay_out, default, elsewhere=EVERY_METRIC)


def tests_of(results: EvaluationResults) -> dict[str, OneTest]:
    """Split a run into its tests, by their negatives. The fair test comes first."""

    def split() -> dict[str, OneTest]:
        return {
            summary.negatives: OneTest(results, summary, condition)
            for condition, summary in split_tests(results.summary).items()
        }

    return results.cached("tests", split)


def cells_of(results: Results[Any, Any]) -> Cells:
    """Add up each user's scores in an evaluation or a study."""
    units = results.units(EvaluationUnit)
    return results.cached("cells", lambda: tally(units.values(), results.summary.ndcg))


def metrics_of(rows: Sequence[Score]) -> list[str]:
    """List the rows' metrics, each once."""
    return list(dict.fromkeys(row.metric for row in rows))
