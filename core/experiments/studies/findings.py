"""What a study found about each method: one tested effect, and whether it is flagged."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from ...recommenders.references import FREE_REFERENCES
from ...runs.scoring.results import Gap, records
from ...runs.scoring.scores import Cells
from ...runs.scoring.summary import rounded, tested_gap
from ...stats.intervals import Estimate, holm, mean_of
from ...tasks import FAIR, chance_level
from .conditions import WINDOWS
from .results import Effect, StudyFinding, StudyUnit, WrongPicks

# Tastes go with popularity a little, so a lean must be this many percentiles to be flagged.
LEAN_FLAGGED = 0.10

_Who = tuple[str, str]
_Tests = list[tuple[Effect, Estimate]]

_PLACES = np.linspace(-1, 1, 10)
_BEND = _PLACES**2 - (_PLACES**2).mean()
# Weights on the ten positions: the ends of the fitted line, and of the fitted parabola.
_SHAPES = {
    "first minus last": -2 * _PLACES / (_PLACES @ _PLACES),
    "ends minus middle": _BEND / (_BEND @ _BEND),
}


def position(cells: Cells, done: Mapping[str, StudyUnit]) -> list[StudyFinding]:
    """Test whether the score slopes with the real item's place, or sags or peaks in the middle."""
    tests: _Tests = []
    for entrant, scores in _by_condition(cells, "ndcg@5", map(str, range(1, 11))).items():
        tests += [(_named(entrant, name), mean_of(scores @ w)) for name, w in _SHAPES.items()]
    return _tested(tests, lambda row: True)


def popularity(cells: Cells, done: Mapping[str, StudyUnit]) -> list[StudyFinding]:
    """Test whether wrong picks lean to popular items, and how much harder other negatives are."""
    tests: _Tests = [
        (_named((engine, method), "lean"), mean_of(means[:, 0] - means[:, 1]))
        for (engine, method, condition), means in _wrong_picks(done).items()
        if condition == "uniform"
    ]
    drops: _Tests = [
        (_named(entrant, f"uniform minus {harder}"), mean_of(scores[:, 0] - scores[:, 1]))
        for harder in (FAIR, "matched")
        for entrant, scores in _by_condition(cells, "overlap@3:10", ("uniform", harder)).items()
    ]
    flagged = _tested(tests, lambda row: row.gap >= LEAN_FLAGGED)
    return flagged + _tested(drops, lambda row: False)


def history(cells: Cells, done: Mapping[str, StudyUnit]) -> list[StudyFinding]:
    """Test what the longest window gains over the shortest."""
    ends = (str(WINDOWS[-1]), str(WINDOWS[0]))
    tests = [
        (_named(entrant, " minus ".join(ends)), mean_of(scores[:, 0] - scores[:, 1]))
        for entrant, scores in _by_condition(cells, "overlap@3:10", ends).items()
        if entrant[1] not in FREE_REFERENCES
    ]
    return _tested(tests, lambda row: True)


def priors(cells: Cells, done: Mapping[str, StudyUnit]) -> list[StudyFinding]:
    """Test which fields lift the agent above chance."""
    metric = "overlap@3:10"
    tests = [
        (
            _named((key.engine, key.method), "above chance", key.condition),
            mean_of(cell.every.by_user(metric) - (chance_level(metric) or 0)),
        )
        for key, cell in cells.items()
        if key.setting.label == metric and key.method not in FREE_REFERENCES
    ]
    return _tested(tests, lambda row: row.gap > 0)


def wrong_pick_rows(done: Mapping[str, StudyUnit]) -> list[WrongPicks]:
    """Average the popularity of each method's wrong picks, under each sampler."""
    rows = []
    for (engine, method, condition), means in _wrong_picks(done).items():
        picked = mean_of(means[:, 0])
        low, high = picked.interval
        rows.append(
            WrongPicks(
                engine=engine,
                method=method,
                condition=condition,
                mean=rounded(picked.value),
                low=rounded(max(0, low)),
                high=rounded(min(1, high)),
                offered=rounded(float(means[:, 1].mean())),
                users=picked.users,
            )
        )
    return rows


def _wrong_picks(done: Mapping[str, StudyUnit]) -> dict[tuple[str, str, str], np.ndarray]:
    """For each user who picked wrongly, the mean percentile of those picks and of their rivals."""
    means = defaultdict(list)
    for user in sorted(done):
        percentile = done[user].percentiles
        picks: dict[tuple[str, str, str], list[tuple[float, float]]] = defaultdict(list)
        for record in records(done[user]):
            candidates = record.instance.question.candidates
            truth = record.instance.positives
            offered = {item.id: percentile[item.id] for item in candidates if item.id not in truth}
            usual = sum(offered.values()) / len(offered)
            picks[record.engine, record.method, record.condition] += [
                (offered[item], usual) for item in record.decision.items if item in offered
            ]
        for key, pairs in picks.items():
            if pairs:
                means[key].append(np.mean(pairs, axis=0))
    return {key: np.array(rows) for key, rows in means.items()}


def _by_condition(cells: Cells, metric: str, labels: Iterable[str]) -> dict[_Who, np.ndarray]:
    """For each method, a user × condition matrix of the users who have every condition."""
    totals = {(k.engine, k.method, k.condition): cell.every for k, cell in cells.items()}
    wanted = list(labels)
    matrices = {}
    for entrant in dict.fromkeys((key.engine, key.method) for key in cells):
        columns = [totals[key] for label in wanted if (key := (*entrant, label)) in totals]
        if len(columns) == len(wanted):
            users = [u for u in columns[0].rows if all(u in column.rows for column in columns)]
            if users:
                matrices[entrant] = np.column_stack([c.by_user(metric, users) for c in columns])
    return matrices


def _named(entrant: _Who, effect: str, condition: str = "") -> Effect:
    return Effect(engine=entrant[0], method=entrant[1], effect=effect, condition=condition)


def _tested(tests: _Tests, matters: Callable[[Gap], bool]) -> list[StudyFinding]:
    """The tests as one family under Holm's correction."""
    found = []
    adjusted = holm([estimate.p for _, estimate in tests])
    for (effect, estimate), (p, level) in zip(tests, adjusted, strict=True):
        gap = tested_gap(estimate, p, level)
        found.append(StudyFinding(**dict(effect), **dict(gap), flagged=gap.real and matters(gap)))
    return found
