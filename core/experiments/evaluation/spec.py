"""The settings of an evaluation."""

from typing import Any, Literal

from pydantic import field_validator, model_validator

from ...domain import choose
from ...runs.scoring.design import DEFAULT_METHODS, DESIGN_OPTIONS, Design
from ...tasks import PAPER, TASKS

PAPER_METHODS = ("none", "recent", "recagent", "agent4rec", "semantic", "apg")


class EvaluationSpec(Design):
    """Methods on the three tasks. `chance`, `popularity` and `item-knn` always take part.

    A method is a built-in one, a reference, a stored set's name or a Python function. With no
    `tasks`, all that the dataset supports are run. Each of the `runs` redraws the instances, and
    with `rebuild` the profiles too.

    The negatives are `contemporary` by default, which is the fair test. `fair_test` asks every
    question twice: under those, which lead, and under `negatives`, by default the paper's then.
    """

    usage = f"evaluate [--tasks] {DESIGN_OPTIONS}"

    kind: Literal["evaluate"] = "evaluate"
    methods: tuple[str, ...] = DEFAULT_METHODS
    tasks: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _beside_the_papers_test(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("fair_test"):
            return {"negatives": PAPER} | given
        return given

    def _option(self, name: str, optional: bool) -> list[str]:
        """`--fair-test` changes the default of `--negatives`, so beside it they are spelt out."""
        if name == "negatives" and self.fair_test:
            optional = False
        return super()._option(name, optional)

    @field_validator("tasks")
    @classmethod
    def _known_tasks(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(choose("task", task, TASKS) for task in given))
