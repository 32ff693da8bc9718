"""A run's results from its cells: scores, paired tests, rating distributions and notes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from ...profiles import METHODS
from ...recommenders.references import REFERENCES
from ...stats.intervals import ALPHA, Estimate, holm
from ...tasks import FAIR, bin_labels
from .conditions import Condition
from .fair_test import has_negatives
from .results import Confusion, EvaluationUnit, Gap, PairedTest, RatingCounts, Score
from .runner import Runner
from .scores import LOWER_IS_BETTER, Cell, Cells, Key, confusion
from .wording import users_text


def reported(
    cells: Cells, conditions: Sequence[Condition], methods: Sequence[str]
) -> Iterator[tuple[str, dict[Key, Cell]]]:
    """Each metric of each condition, with its cells in the order of the methods."""
    ordered = sorted(cells, key=lambda key: methods.index(key.method))
    for condition in conditions:
        wanted = (condition.label, condition.setting)
        group = {key: cells[key] for key in ordered if (key.condition, key.setting) == wanted}
        for metric in condition.metrics or condition.setting.metrics:
            yield metric, group


def score_rows(metric: str, group: Cells) -> list[Score]:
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
    """Every pair's test, the better first."""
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
    """`p` and `level` are Holm's, and `ceiling` is the largest gap that there can be."""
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


def rating_counts(cells: Cells, methods: Sequence[str]) -> RatingCounts:
    rated = {key: cell.every for key, cell in cells.items() if cell.every.scale}
    scale = next((totals.scale for totals in rated.values()), None)
    if scale is None:
        return RatingCounts()
    counts = {key: confusion(totals.pooled).astype(int).tolist() for key, totals in rated.items()}
    confusions = [
        Confusion(engine=key.engine, method=key.method, counts=counts[key])
        for key in sorted(rated, key=lambda key: methods.index(key.method))
    ]
    return RatingCounts(bins=bin_labels(scale), methods=confusions)


def notes(runner: Runner, done: Mapping[str, EvaluationUnit], cells: Cells) -> list[str]:
    """What a reader must know about who took part and what was unusable."""
    spec, users, said = runner.spec, len(runner.cohort), []
    if len(done) < users:
        said.append(f"These results cover {len(done):,} of the {users:,} users.")
    said += [] if runner.dataset.one_person else runner.population.notes(spec.users)
    samplers = {
        c.negatives or spec.negatives for c in runner.conditions if has_negatives(c.setting)
    }
    if FAIR in samplers and not runner.dataset.has_times:
        said.append(
            "The log has no times, so contemporary negatives are others' choices at any time."
        )
    met = _Shortfalls(runner)
    for unit in done.values():
        met.add(unit)
    said += [
        f"{name} lacks {count:,} of {users_text(len(done))}. {met.reasons[name]}"
        for name, count in met.skipped.items()
    ]
    invalid: Counter[tuple[str, str]] = Counter()
    answers: Counter[tuple[str, str]] = Counter()
    for key, cell in cells.items():
        invalid[key.method, key.engine] += cell.invalid
        answers[key.method, key.engine] += cell.answers
    said += [
        f"{method} on {engine}: {count:,} of {answers[method, engine]:,} replies were unusable, "
        "and score as the worst answer."
        for (method, engine), count in (+invalid).items()
    ]
    if met.unusable:
        said.append(
            f"{sum(met.unusable.values()):,} replies were unusable while profiles and policies "
            "were built, and were left out of them."
        )
    said += [
        f"{method} was evaluated without its decision path on {' and '.join(tasks)}, for "
        f"{users_text(met.pathless[method])}: their profiles came with none for that task and "
        "dataset."
        for method, tasks in met.pathless_tasks.items()
    ]
    if spec.profile_engine and spec.engines != (spec.profile_engine,):
        said.append(f"The profiles were built by {spec.profile_engine.name}.")
    for method in filter(None, map(runner.context.named.get, runner.methods)):
        changes = ", ".join(method.changes) or "nothing"
        said.append(
            f"{method.name} (version {method.version}) is based on {method.based_on}, "
            f"and changes {changes}."
        )
        said += method.notes if not all(engine.prompted for engine in runner.engines) else []
    if spec.ndcg == "release":
        said.append("nDCG is in the release's form, which scores ranks 1 and 2 alike.")
    return said


class _Shortfalls:
    """What the units lack, gathered in one reading of them.

    A set is `pathless` for a user whose apg profile it played without the path that apg would give.
    """

    def __init__(self, runner: Runner) -> None:
        self._store = runner.context.store
        self._built = {*METHODS, *REFERENCES, *runner.context.named}
        self.skipped: Counter[str] = Counter()
        self.reasons: dict[str, str] = {}
        self.unusable: dict[str, int] = {}
        self.pathless: Counter[str] = Counter()
        self.pathless_tasks: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, unit: EvaluationUnit) -> None:
        self.skipped.update(list(unit.skipped))
        self.reasons = unit.skipped | self.reasons
        self.unusable |= unit.unusable
        sets = set()
        for play in unit.plays:
            if play.policy or play.method in self._built:
                continue
            if (profile := self._store.find(play.profile)) and profile.method == "apg":
                sets.add(play.method)
                tasks = (unit.instances[number].task for number in play.answers)
                self.pathless_tasks[play.method] |= dict.fromkeys(tasks)
        self.pathless.update(sets)


def rounded(value: float) -> float:
    return round(value, 6) + 0.0
