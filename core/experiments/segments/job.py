"""The job that finds a cohort's segments."""

from collections.abc import Mapping, Sequence

from ...domain import InvalidReply, TraitscopeError, Unavailable, Workload, method_name
from ...domain.wording import count
from ...runs.context import RunContext
from ...runs.scoring.conditions import Condition
from ...runs.scoring.results import FORMAT, EvaluationUnit, Play
from ...runs.scoring.runner import ScoringJob
from ...tasks import FAIR, Setting
from ..evaluation.spec import EvaluationSpec
from .results import SegmentsSummary
from .spec import SegmentsSpec
from .summary import of_evaluation


class SegmentsJob(ScoringJob[SegmentsSummary]):
    """Builds each user's profile and scores their agent, then groups the users by profile."""

    def __init__(self, spec: SegmentsSpec, context: RunContext) -> None:
        if spec.method == "none" or context.method(spec.method).kind == "reference":
            raise TraitscopeError(f"The method '{spec.method}' writes no profiles to group.")
        shared = {name: getattr(spec, name) for name in ("users", "runs", "cohort", "seed")}
        design = EvaluationSpec(
            engines=(spec.engine,), profile=spec.profile, negatives=FAIR, **shared
        )
        self.method = spec.method
        question = Condition(Setting("discrimination", spec.picks))
        conditions = [question] if context.dataset.testable.any() else []
        super().__init__(design, context, [spec.method], conditions)

    def work(self, unit: str) -> EvaluationUnit:
        """Of a user with too little held out to be asked, only the profile is built."""
        held_out = len(self.dataset.item_positions(unit)[1])
        if any(condition.setting.picks <= held_out for condition in self.conditions):
            return super().work(unit)
        profiler = self.context.profiler(self.spec.engines[0], self.spec.profile)
        try:
            profile = profiler.profile(unit, self.method)
        except (InvalidReply, Unavailable) as error:
            return EvaluationUnit(format=FORMAT, user=unit, skipped={self.method: str(error)})
        play = Play(engine=profiler.engine.name, method=self.method, profile=profile.id, answers={})
        return EvaluationUnit(format=FORMAT, user=unit, profiles=[profile.id], plays=[play])

    def workloads(self, done: Mapping[str, EvaluationUnit]) -> Sequence[Workload]:
        if self.conditions:
            return super().workloads(done)
        return self.profile_workloads(self.remaining(done))

    @property
    def title(self) -> str:
        return f"Segments of {count(len(self.cohort), 'user')}, by {method_name(self.method)}"

    def summarise(self, done: Mapping[str, EvaluationUnit]) -> SegmentsSummary:
        return of_evaluation(done.values(), self.context, self.method, self.spec.profile.seed, FAIR)
