"""Building a cohort's profiles and trying its agents, as a run. The summary groups them."""

from collections.abc import Mapping

from ...domain import TraitscopeError, method_name
from ...recommenders.references import REFERENCES
from ...runs.context import RunContext
from ...runs.scoring.conditions import Condition
from ...runs.scoring.results import EvaluationUnit
from ...runs.scoring.runner import Runner
from ...runs.scoring.wording import users_text
from ...tasks import FAIR, Setting
from ..evaluation.spec import EvaluationSpec
from .results import SegmentsSummary
from .spec import SegmentsSpec
from .summary import of_evaluation

# One pick, so that anyone with a profile can be asked.
_QUESTION = Condition(Setting("discrimination", 1))


class SegmentsJob(Runner):
    unit_model = EvaluationUnit

    def __init__(self, spec: SegmentsSpec, context: RunContext) -> None:
        if spec.method in ("none", *REFERENCES):
            raise TraitscopeError(f"The method '{spec.method}' writes no profiles to group.")
        shared = {name: getattr(spec, name) for name in ("users", "runs", "cohort", "seed")}
        design = EvaluationSpec(
            engines=(spec.engine,), profile=spec.profile, negatives=FAIR, **shared
        )
        self.method = spec.method
        super().__init__(design, context, [spec.method], [_QUESTION])

    @property
    def title(self) -> str:
        return f"Segments of {users_text(len(self.cohort))}, by {method_name(self.method)}"

    def summarise(self, done: Mapping[str, EvaluationUnit]) -> SegmentsSummary:
        units, seed = done.values(), self.spec.profile.seed
        return of_evaluation(units, self.context, self.method, seed, FAIR)
