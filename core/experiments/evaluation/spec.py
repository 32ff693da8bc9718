"""The settings of an evaluation."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from ...domain import choose
from ...domain.settings import Flag
from ...runs.scoring.design import DEFAULT_METHODS, Design
from ...runs.spec import Methods
from ...tasks import PAPER, TASKS

PAPER_METHODS = ("none", "recent", "recagent", "agent4rec", "semantic", "apg")


class EvaluationSpec(Design):
    """The settings of an evaluation, which scores methods on the three tasks.

    A method is a built-in one, a reference, a stored set's name or a Python function. The
    references `chance`, `popularity`, `item-knn` and `tuned` always take part.

    The negatives are `contemporary` by default, which is the fair test. `fair_test` asks every
    question twice: under those, which lead, and under `negatives`, by default the paper's then.
    """

    kind: Literal["evaluate"] = "evaluate"
    methods: Methods = DEFAULT_METHODS
    tasks: Annotated[tuple[str, ...], Flag(first=True, default_help="all that apply")] = Field(
        default=(), title="Tasks", description="From discrimination, ranking, rating."
    )

    @model_validator(mode="before")
    @classmethod
    def _beside_the_papers_test(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("fair_test"):
            return {"negatives": PAPER} | given
        return given

    def _words(self, name: str) -> list[str]:
        if name == "negatives" and self.fair_test:  # which changes the default of `--negatives`
            return ["--negatives", self.negatives]
        return super()._words(name)

    @field_validator("tasks")
    @classmethod
    def _known_tasks(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(choose("task", task, TASKS) for task in given))
