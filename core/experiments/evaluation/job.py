"""The job of an evaluation: the paper's Tables 1 to 3, with intervals and paired tests."""

from collections.abc import Mapping

from ...domain import Unavailable, method_name
from ...runs.context import RunContext
from ...runs.scoring.conditions import Condition
from ...runs.scoring.fair_test import has_negatives, with_fair_test
from ...runs.scoring.results import EvaluationSummary, EvaluationUnit
from ...runs.scoring.runner import ScoringJob
from ...runs.scoring.scores import tally
from ...runs.scoring.summary import notes, pair_rows, rating_counts, reported, score_rows
from ...runs.scoring.verdict import verdict
from ...runs.scoring.wording import other_candidates
from ...tasks import FAIR, available_tasks, settings_for
from . import one_person
from .personal import personal_rows
from .spec import EvaluationSpec


class EvaluationJob(ScoringJob[EvaluationSummary]):
    """Scores methods on every task that the spec names, or that the dataset supports."""

    def __init__(self, spec: EvaluationSpec, context: RunContext) -> None:
        tasks = spec.tasks or available_tasks(context.dataset)
        if not tasks:
            raise Unavailable(
                f"Nothing can be scored on '{context.dataset.name}'. It is one person's history, "
                "with no ratings to predict and no items that they passed over. `traitscope "
                "profile` shows their tastes, and `traitscope explain` how their agent decides."
            )
        conditions = [Condition(setting) for setting in settings_for(tasks)]
        if spec.fair_test and spec.negatives != FAIR:
            conditions = with_fair_test(conditions)
        super().__init__(spec, context, spec.methods, conditions)

    @property
    def title(self) -> str:
        methods = self.spec.methods or ("the references",)
        who = ", ".join(map(method_name, methods))
        if len(methods) > 3:
            who = f"{len(methods)} methods"
        if self.dataset.one_person:
            return f"Evaluation of {who}: one person's ratings"
        design = self.design_text
        if self.conditions[0].label == FAIR:
            design = f"{design.partition(', ')[0]}, with the fair test"
        return f"Evaluation of {who}: {design}"

    def summarise(self, done: Mapping[str, EvaluationUnit]) -> EvaluationSummary:
        cells = tally(done.values(), self.spec.ndcg)
        tested = self.tested(done)
        groups = list(reported(cells, self.conditions, self.methods))
        results = [row for group in groups for row in score_rows(*group)]
        summary = EvaluationSummary(
            cohort=tested,
            results=results,
            personal=personal_rows(done.values(), self.dataset, results),
            pairs=[row for group in groups for row in pair_rows(*group)],
            ratings=rating_counts(cells, self.methods),
            notes=notes(self, done, cells) + self._easy_negatives_note(),
            ndcg=self.spec.ndcg,
            negatives=self.spec.negatives,
            dated=self.dataset.has_times,
        )
        if self.dataset.one_person:
            return one_person.summarised(summary, done.values())
        return summary.model_copy(update={"verdict": f"{verdict(summary)} {tested.sentence}"})

    def _easy_negatives_note(self) -> list[str]:
        """Warn if the negatives give the real items away, and the run has no fair test."""
        if self.spec.fair_test or self.spec.negatives == FAIR:
            return []
        if not any(has_negatives(condition.setting) for condition in self.conditions):
            return []
        return [
            f"Among {other_candidates(self.spec.negatives)}, an agent can score without knowing "
            "the person, from what was current or popular. The fair test, which is the default, "
            "takes that away; --fair-test gives both."
        ]
