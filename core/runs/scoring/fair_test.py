"""A run can hold two tests: the fair one, and the same questions under its own negatives.

The fair test's instances and rows have the condition `contemporary`. A task without negatives is
asked once, and belongs to both.
"""

from collections.abc import Sequence
from dataclasses import replace

from ...tasks import FAIR, Setting, task_named
from .conditions import Condition
from .results import EvaluationSummary
from .scores import Cells


def with_fair_test(conditions: Sequence[Condition]) -> list[Condition]:
    """Add a fair copy of each condition that has negatives, and put those first."""
    fair = [replace(c, label=FAIR, negatives=FAIR) for c in conditions if has_negatives(c.setting)]
    return [*fair, *conditions]


def has_negatives(setting: Setting) -> bool:
    """Whether a setting's questions hide the real items among others."""
    return task_named(setting.task).negatives(setting.picks, setting.size) > 0


def split_tests(summary: EvaluationSummary) -> dict[str, EvaluationSummary]:
    """Split a summary into one for each test, by condition. The fair test comes first."""
    twice = {row.metric for row in summary.results if row.condition == FAIR}
    if not twice:
        return {"": summary}

    def alone(condition: str) -> EvaluationSummary:
        rows = {
            name: [
                row.model_copy(update={"condition": ""})
                for row in getattr(summary, name)
                if row.condition == condition or row.metric not in twice
            ]
            for name in ("results", "pairs")
        }
        return summary.model_copy(update={**rows, "negatives": condition or summary.negatives})

    return {FAIR: alone(FAIR), "": alone("")}


def cells_of_test(cells: Cells, condition: str) -> Cells:
    """Keep the cells of one test, and those of tasks that the tests share."""
    return {
        key: cell
        for key, cell in cells.items()
        if key.condition == condition or not has_negatives(key.setting)
    }
