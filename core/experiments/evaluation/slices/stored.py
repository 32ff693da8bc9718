"""Where a stored evaluation fails, worked out from its units, its profiles and its data."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from ....charts.sections import Section
from ....domain import Json, Result, TraitscopeError, choose
from ....domain.lazy import LazyMapping
from ....profiles import METHODS, ProfileSettings
from ....profiles.store import profiles_by_id
from ....recommenders.references import REFERENCES
from ....runs.context import RunContext
from ....runs.run import Run
from ....runs.scoring.fair_test import cells_of_test, split_tests
from ....runs.scoring.results import EvaluationSummary, EvaluationUnit
from ....runs.scoring.scores import Cells, Key, tally
from ....runs.scoring.verdict import headline_metric
from ....tasks import NdcgForm
from ....workspace.transfer.imported import context_of
from ....workspace.workspace import Workspace
from ...segments.grouping import find_segments
from .breakdown import break_down, sliceable
from .losses import contenders
from .report import sections
from .results import Breakdown

_APG = [name for name, method in METHODS.items() if method.source == "apg"]


class Slicer:
    """Breaks down one evaluation's scores. It calls no model, and builds no profile."""

    def __init__(
        self,
        context: RunContext,
        units: Mapping[str, Json | Result],
        settings: ProfileSettings,
        ndcg: NdcgForm,
    ) -> None:
        typed = LazyMapping(units, lambda name: EvaluationUnit.model_validate(units[name]))
        self.units = typed.values()
        self._context, self._settings, self._ndcg = context, settings, ndcg

    @classmethod
    def of_run(cls, workspace: Workspace, run: Run) -> "Slicer":
        if run.kind != "evaluate" or not (dataset := workspace.dataset_of(run)):
            raise TraitscopeError(f"The run {run.id} is not an evaluation, so it has no slices.")
        if dataset.one_person:
            raise TraitscopeError("Slices are groups of users, and this run is about one person.")
        units, ndcg = workspace.runs.lazy_units(run.id), run.spec.get("ndcg", "standard")
        return cls(context_of(workspace, run, dataset), units, run.settings.profile, ndcg)

    def break_down(self, key: Key, metric: str) -> Breakdown:
        return break_down(
            self.units,
            self._context.dataset,
            key,
            metric,
            segments=self._segments,
            window=self._settings.window,
            ndcg=self._ndcg,
        )

    @cached_property
    def _segments(self) -> dict[str, list[str]]:
        """From one method's profiles, APG4RecSim's if the run has them, for every method."""
        ids: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for unit in self.units:
            for play in unit.plays:
                if play.profile and play.method not in (*REFERENCES, "none"):
                    ids[play.who].setdefault(unit.user, play.profile)
        if not ids:
            return {}
        who = min(ids, key=lambda who: (who[1] not in _APG, -len(ids[who]), who))
        store = self._context.store
        profiles = profiles_by_id(store, {u: key for u, key in ids[who].items() if store.find(key)})
        grouping = find_segments(profiles, self._context.reader, self._settings.seed)
        return {segment.name: segment.users for segment in grouping.segments}


def where_it_fails(
    workspace: Workspace, run_id: str, *, method: str = "", metric: str = ""
) -> Breakdown:
    """A stored evaluation's score by slice: by default the best method's, on the headline metric.

    Of a run that holds two tests, it is the fair one's.
    """
    run = workspace.runs.get(run_id)
    slicer, test, cells = _leading_test(workspace, run)
    if not test.results:
        raise TraitscopeError(f"The run {run_id} has no results to break down.")
    metrics = sliceable(dict.fromkeys(row.metric for row in test.results))
    metric = choose("metric", metric or headline_metric(test.results), metrics)
    keys = contenders(test.results, cells, metric)
    method = choose("method", method or keys[0].method, [key.method for key in keys])
    return slicer.break_down(next(key for key in keys if key.method == method), metric)


def slice_sections(workspace: Workspace, run: Run) -> list[Section]:
    """For the report on an evaluation."""
    slicer, test, cells = _leading_test(workspace, run)
    return sections(test, cells, slicer.break_down) if test.results else []


def _leading_test(workspace: Workspace, run: Run) -> tuple[Slicer, EvaluationSummary, Cells]:
    slicer, summary = Slicer.of_run(workspace, run), EvaluationSummary.model_validate(run.summary)
    condition, test = next(iter(split_tests(summary).items()))
    return slicer, test, cells_of_test(tally(slicer.units, summary.ndcg), condition)
