"""Where an evaluation fails, worked out from its units, its profiles and its data.

Nothing here calls a model or builds a profile.
"""

from collections import defaultdict

from ....domain import TraitscopeError, choose
from ....profiles import METHODS
from ....profiles.store import profiles_by_id
from ....recommenders.references import REFERENCES
from ....runs.context import RunContext
from ....runs.scoring.results import EvaluationUnit
from ....runs.scoring.scores import Key
from ....runs.scoring.verdict import headline_metric
from ....workspace.results import stored_results
from ....workspace.transfer.imported import context_of
from ....workspace.workspace import Workspace
from ...segments.grouping import find_segments
from ..one_test import EvaluationResults, tests_of
from .breakdown import Breakdown, break_down, sliceable
from .losses import contenders

_APG = [name for name, method in METHODS.items() if method.source == "apg"]


def where_it_fails(
    workspace: Workspace, run_id: str, *, method: str = "", metric: str = ""
) -> Breakdown:
    """Break a stored evaluation's score down by slice.

    By default that is the best method's score on the headline metric. Of a run that holds two
    tests, it is the fair one's.
    """
    if workspace.runs.get(run_id, summary=False).kind != "evaluate":
        raise TraitscopeError(f"The run {run_id} is not an evaluation, so it has no slices.")
    results = stored_results(workspace, run_id)
    if results.summary.one_person:
        raise TraitscopeError("Slices are groups of users, and this run is about one person.")
    test = next(iter(tests_of(results).values()))
    if not test.rows:
        raise TraitscopeError(f"The run {run_id} has no results to break down.")
    metric = choose("metric", metric or headline_metric(test.rows), sliceable(test.metrics))
    keys = contenders(test.rows, test.cells, metric)
    method = choose("method", method or keys[0].method, [key.method for key in keys])
    return breakdown_of(results, next(key for key in keys if key.method == method), metric)


def breakdown_of(results: EvaluationResults, key: Key, metric: str) -> Breakdown:
    """Break down one cell of the results."""
    dataset = results.dataset
    assert dataset
    if results.run:
        context = context_of(results.workspace, results.run, dataset)
    else:
        context = results.workspace.lab(dataset)
    return break_down(
        results.units(EvaluationUnit).values(),
        context.dataset,
        key,
        metric,
        segments=results.cached("segments", lambda: _segments(results, context)),
        window=results.spec.profile.window,
        ndcg=results.spec.ndcg,
    )


def _segments(results: EvaluationResults, context: RunContext) -> dict[str, list[str]]:
    """Group the users by one method's profiles, which are APG4RecSim's if the run has them."""
    profile_ids: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for unit in results.units(EvaluationUnit).values():
        for play in unit.plays:
            if play.profile and play.method not in (*REFERENCES, "none"):
                profile_ids[play.who].setdefault(unit.user, play.profile)
    if not profile_ids:
        return {}
    who = min(profile_ids, key=lambda who: (who[1] not in _APG, -len(profile_ids[who]), who))
    stored = {user: key for user, key in profile_ids[who].items() if context.store.find(key)}
    profiles = profiles_by_id(context.store, stored)
    grouping = find_segments(profiles, context.reader, results.spec.profile.seed)
    return {segment.name: segment.users for segment in grouping.segments}
