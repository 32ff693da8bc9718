"""Summarising a scoring run: its scores, paired tests, rating distributions and notes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from ...domain.wording import count
from ...profiles import Method
from ...stats.intervals import ALPHA, Estimate, holm
from ...tasks import FAIR, bin_labels, task_named
from ..context import RunContext
from .conditions import Condition
from .fair_test import has_negatives
from .results import Confusion, EvaluationUnit, Gap, PairedTest, RatingCounts, Score
from .runner import ScoringJob
from .scores import LOWER_IS_BETTER, Cell, Cells, Key, confusion


def reported(
    cells: Cells, conditions: Sequence[Condition], methods: Sequence[Method]
) -> Iterator[tuple[str, dict[Key, Cell]]]:
    """Yield each metric of each condition, with its cells in the order of the methods."""
    ordered = _in_order(cells, methods)
    for condition in conditions:
        wanted = (condition.label, condition.setting)
        group = {key: cells[key] for key in ordered if (key.condition, key.setting) == wanted}
        for metric in condition.metrics or condition.setting.metrics:
            yield metric, group


def _in_order(keys: Iterable[Key], methods: Sequence[Method]) -> list[Key]:
    names = [method.name for method in methods]
    return sorted(keys, key=lambda key: names.index(key.method))


def score_rows(metric: str, group: Cells) -> list[Score]:
    """Compute each cell's score on a metric, with its interval."""
    rows = []
    for key, cell in group.items():
        low, high = cell.every.interval(metric)
        rows.append(
            Score(
                engine=key.engine,
                method=key.method,
                condition=key.condition,
                metric=metric,
                mean=rounded(cell.every.value(metric)),
                low=rounded(low),
                high=rounded(high),
                users=len(cell.every.rows),
                invalid=cell.invalid,
                answers=cell.answers,
                valid_mean=rounded(cell.valid.value(metric)) if cell.valid.rows else None,
            )
        )
    return rows


def pair_rows(metric: str, group: Cells) -> list[PairedTest]:
    """Test every pair of cells on a metric, the better one first, with Holm's correction."""
    tested = []
    for first, second in combinations(group, 2):
        gap = group[first].every.minus(group[second].every, metric)
        if gap is None:
            continue
        if gap.value and (gap.value < 0) != (metric in LOWER_IS_BETTER):
            first, second = second, first
        tested.append((first, second, Estimate(abs(gap.value), gap.error, gap.users)))
    return [
        PairedTest(
            engine=first.engine,
            method=first.method,
            other_engine=second.engine,
            other=second.method,
            condition=first.condition,
            metric=metric,
            **dict(tested_gap(gap, p, level, group[first].every.ceiling(metric))),
        )
        for (first, second, gap), (p, level) in zip(
            tested, holm([gap.p for *_, gap in tested]), strict=True
        )
    ]


def tested_gap(gap: Estimate, p: float, level: float, ceiling: float = 1.0) -> Gap:
    """Describe a tested difference between two scores, as results store it.

    `p` and `level` are the p-value and the significance level after Holm's correction. The interval
    is cut at `ceiling`, the largest difference that the metric allows.
    """
    low, high = gap.interval
    return Gap(
        gap=rounded(gap.value),
        low=rounded(max(low, -ceiling)),
        high=rounded(min(high, ceiling)),
        users=gap.users,
        p=float(f"{p:.4g}"),
        real=p <= ALPHA,
        needed=None if p <= ALPHA else gap.users_needed(level),
    )


def rating_counts(cells: Cells, methods: Sequence[Method]) -> RatingCounts:
    """Count how often each method gave each rating for each real rating."""
    rated = {key: cell.every for key, cell in cells.items() if cell.every.scale}
    scale = next((totals.scale for totals in rated.values()), None)
    if scale is None:
        return RatingCounts()
    counts = {key: confusion(totals.pooled).astype(int).tolist() for key, totals in rated.items()}
    confusions = [
        Confusion(engine=key.engine, method=key.method, counts=counts[key])
        for key in _in_order(rated, methods)
    ]
    return RatingCounts(bins=bin_labels(scale), methods=confusions)


def notes(job: ScoringJob[Any], done: Mapping[str, EvaluationUnit], cells: Cells) -> list[str]:
    """Write what a reader must know about who took part, and about what was unusable."""
    spec = job.spec
    dataset = job.dataset
    lines = []
    if len(done) < len(job.cohort):
        lines.append(f"These results cover {len(done):,} of the {len(job.cohort):,} users.")
    if not dataset.one_person:
        lines += job.population.notes(spec.users)
    samplers = {c.negatives or spec.negatives for c in job.conditions if has_negatives(c.setting)}
    if FAIR in samplers and not dataset.has_times:
        lines.append("The log has no times, so the fair test uses others' choices at any time.")
    shortfalls = _Shortfalls(job.context)
    for unit in done.values():
        shortfalls.add(unit)
    for name, users in shortfalls.skipped.items():
        lines.append(
            f"{name} lacks {users:,} of {count(len(done), 'user')}. {shortfalls.reasons[name]}"
        )
    lines += _unusable_answers(cells)
    for (engine, method), copies in shortfalls.copied.items():
        rankings = shortfalls.ranked[engine, method]
        if copies:  # by luck, one ranking of ten candidates in 3.6 million would
            lines.append(
                f"{method} on {engine}: {copies:,} of {count(rankings, 'usable ranking')} just "
                "repeat the order in which the candidates were listed."
            )
    if shortfalls.unusable:
        lines.append(
            f"{sum(shortfalls.unusable.values()):,} replies were unusable while profiles and "
            "policies were built, and were left out of them."
        )
    for method, tasks in shortfalls.pathless_tasks.items():
        lines.append(
            f"{method} was evaluated without its decision path on {' and '.join(tasks)}, for "
            f"{count(shortfalls.pathless[method], 'user')}: their profiles came with none for that "
            "task and dataset."
        )
    if spec.profile_engine and spec.engines != (spec.profile_engine,):
        lines.append(f"The profiles were built by {spec.profile_engine.name}.")
    lines += _named_methods(job)
    if spec.ndcg == "release":
        lines.append("nDCG is in the release's form, which scores ranks 1 and 2 alike.")
    return lines


def _unusable_answers(cells: Cells) -> list[str]:
    """Write a note for each method and engine that gave unusable answers."""
    invalid: Counter[tuple[str, str]] = Counter()
    answers: Counter[tuple[str, str]] = Counter()
    for key, cell in cells.items():
        invalid[key.method, key.engine] += cell.invalid
        answers[key.method, key.engine] += cell.answers
    return [
        f"{method} on {engine}: {unusable:,} of {answers[method, engine]:,} replies were "
        "unusable, and score as the worst answer."
        for (method, engine), unusable in invalid.items()
        if unusable
    ]


def _named_methods(job: ScoringJob[Any]) -> list[str]:
    """Write what each named method changes, and which of its changes can have no effect."""
    lines = []
    for edits in (method.edits for method in job.methods if method.edits):
        changes = ", ".join(edits.changes) or "nothing"
        lines.append(
            f"{edits.name} (version {edits.version}) is based on {edits.based_on}, "
            f"and changes {changes}."
        )
        if not all(engine.prompted for engine in job.engines):
            lines += edits.notes
    return lines


class _Shortfalls:
    """Counts of what a run's units lack, gathered in one pass over them.

    `pathless` counts, by imported set, the users whose `apg` profile came without a policy. Of
    a model's usable rankings (`ranked`), `copied` counts those that keep the order of the question.
    """

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self.skipped: Counter[str] = Counter()
        self.reasons: dict[str, str] = {}
        self.unusable: dict[str, int] = {}
        self.pathless: Counter[str] = Counter()
        self.pathless_tasks: dict[str, dict[str, None]] = defaultdict(dict)
        self.ranked: Counter[tuple[str, str]] = Counter()
        self.copied: Counter[tuple[str, str]] = Counter()

    def add(self, unit: EvaluationUnit) -> None:
        self.skipped.update(list(unit.skipped))
        self.reasons = unit.skipped | self.reasons
        self.unusable |= unit.unusable
        sets = set()
        for play in unit.plays:
            for number in play.details:
                answer = play.answers[number]
                if answer and task_named(unit.instances[number].task).output == "order":
                    self.ranked[play.who] += 1
                    self.copied[play.who] += answer == sorted(answer)
            if play.policy or self._context.method(play.method).kind != "imported":
                continue
            profile = self._context.store.find(play.profile)
            if profile and profile.method == "apg":
                sets.add(play.method)
                tasks = (unit.instances[number].task for number in play.answers)
                self.pathless_tasks[play.method] |= dict.fromkeys(tasks)
        self.pathless.update(sets)


def rounded(value: float) -> float:
    """Round a figure for storing. Adding zero turns -0.0 into 0.0."""
    return round(value, 6) + 0.0
