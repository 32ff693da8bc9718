"""An evaluation: the paper's Tables 1 to 3, with intervals and paired tests."""

from collections.abc import Mapping, Sequence

from ...recommenders.references import REFERENCES
from ...runs.context import RunContext
from ...tasks import available_tasks, settings_for
from .conditions import Condition
from .results import EvaluationSummary, EvaluationUnit, Score
from .runner import Runner
from .scores import tally
from .spec import EvaluationSpec
from .summary import notes, pair_rows, rating_counts, reported, score_rows
from .verdict import headline_metric, ranked, users_text, verdict


class EvaluationJob(Runner):
    unit_model = EvaluationUnit

    def __init__(self, spec: EvaluationSpec, context: RunContext) -> None:
        settings = settings_for(spec.tasks or available_tasks(context.dataset))
        super().__init__(spec, context, spec.methods, [Condition(setting) for setting in settings])

    @property
    def title(self) -> str:
        spec, methods = self.spec, self.spec.methods or ("the references",)
        who = ", ".join(methods) if len(methods) <= 3 else f"{len(methods)} methods"
        sampler = "" if spec.negatives == "uniform" else f", {spec.negatives} negatives"
        return f"Evaluation of {who}: {users_text(len(self.cohort))} × {spec.runs}{sampler}"

    def summarise(self, done: Mapping[str, EvaluationUnit]) -> EvaluationSummary:
        cells = tally(done.values(), self.spec.ndcg)
        groups = list(reported(cells, self.conditions, self.methods))
        results = [row for group in groups for row in score_rows(*group)]
        hints = _popularity_hint(results) if self.spec.negatives in ("uniform", "niche") else []
        summary = EvaluationSummary(
            results=results,
            pairs=[row for group in groups for row in pair_rows(*group)],
            ratings=rating_counts(cells, self.methods),
            notes=notes(self, done, cells) + hints,
            ndcg=self.spec.ndcg,
        )
        return summary.model_copy(update={"verdict": verdict(summary)})


def _popularity_hint(results: Sequence[Score]) -> list[str]:
    """Say so when the sampler lets popularity, which knows no user, outscore every method."""
    if not results or (metric := headline_metric(results)) == "rmse":
        return []
    rows = {row.method: row for row in ranked(results, metric)}
    if (rows["popularity"].low or 0) <= rows["chance"].mean:
        return []
    order = [row.method for row in ranked(results, metric)]
    own = [method for method in order if method not in REFERENCES]
    if not own or order.index("popularity") > order.index(own[0]):
        return []
    return [
        "popularity knows nothing of the user. It scores so well because real items are more "
        "popular than these negatives; matched negatives take that away."
    ]
