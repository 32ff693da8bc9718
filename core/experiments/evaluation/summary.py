"""A run's results as plain rows: scores, paired tests, rating distributions and notes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from ...domain import Json
from ...stats.intervals import ALPHA, Estimate, holm
from ...tasks import bin_labels
from .conditions import Condition
from .runner import Runner
from .scores import LOWER_IS_BETTER, Cell, Key, confusion
from .verdict import users_text

Cells = Mapping[Key, Cell]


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


def result_rows(metric: str, group: Cells) -> list[Json]:
    """`invalid` counts the unusable among the `answers`; `valid_mean` leaves them out."""
    rows = []
    for key, cell in group.items():
        low, high = cell.every.interval(metric)
        rows.append(
            {"engine": key.engine, "method": key.method}
            | _condition(key)
            | {
                "metric": metric,
                "mean": rounded(cell.every.value(metric)),
                "low": rounded(low),
                "high": rounded(high),
                "users": len(cell.every.rows),
                "invalid": cell.invalid,
                "answers": cell.answers,
                "valid_mean": rounded(cell.valid.value(metric)) if cell.valid.rows else None,
            }
        )
    return rows


def pair_rows(metric: str, group: Cells) -> list[Json]:
    """Every pair's test, the better first. `gap` is how much better, and `p` Holm-adjusted."""
    tested = []
    for first, second in combinations(group, 2):
        gap = group[first].every.minus(group[second].every, metric)
        if gap is None:
            continue
        if gap.value and (gap.value < 0) != (metric in LOWER_IS_BETTER):
            first, second = second, first
        tested.append((first, second, Estimate(abs(gap.value), gap.error, gap.users)))
    return [
        {"engine": first.engine, "method": first.method}
        | {"other_engine": second.engine, "other": second.method}
        | _condition(first)
        | {"metric": metric}
        | gap_fields(gap, p, level, group[first].every.ceiling(metric))
        for (first, second, gap), (p, level) in zip(
            tested, holm([gap.p for *_, gap in tested]), strict=True
        )
    ]


def gap_fields(gap: Estimate, p: float, level: float, ceiling: float = 1.0) -> Json:
    """`needed` is how many users would show a gap of this size, where these did not."""
    low, high = gap.interval
    return {
        "gap": rounded(gap.value),
        "low": rounded(max(low, -ceiling)),
        "high": rounded(min(high, ceiling)),
        "users": gap.users,
        "p": float(f"{p:.4g}"),
        "real": p <= ALPHA,
        "needed": None if p <= ALPHA else gap.users_needed(level),
    }


def rating_counts(cells: Cells, methods: Sequence[str]) -> Json:
    """For each method, how often each true bin (a row) was given each simulated bin."""
    rated = [key for key in cells if key.setting.task == "rating"]
    scale = cells[rated[0]].every.scale if rated else None
    if scale is None:
        return {}
    counts = [
        {"engine": key.engine, "method": key.method}
        | {"counts": confusion(cells[key].every.pooled).astype(int).tolist()}
        for key in sorted(rated, key=lambda key: methods.index(key.method))
    ]
    return {"bins": bin_labels(scale), "methods": counts}


def notes(runner: Runner, done: Mapping[str, Json], cells: Cells) -> list[str]:
    """What a reader must know about who took part and what was unusable."""
    spec, users, said = runner.spec, len(runner.cohort), []
    if len(done) < users:
        said.append(f"These results cover {len(done):,} of the {users:,} users.")
    if users < spec.users and not runner.dataset.partial:
        said.append(f"{spec.users:,} users were asked for; only {users:,} could take part.")
    skipped = [unit.get("skipped", {}) for unit in done.values()]
    for name, count in Counter(name for reasons in skipped for name in reasons).items():
        example = next(reasons[name] for reasons in skipped if name in reasons)
        said.append(f"{name} lacks {count:,} of {users_text(len(done))}. {example}")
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
    unusable = {key: n for unit in done.values() for key, n in unit.get("unusable", {}).items()}
    if unusable:
        said.append(
            f"{sum(unusable.values()):,} replies were unusable while profiles and policies were "
            "built, and were left out of them."
        )
    if spec.profile_engine and spec.engines != (spec.profile_engine,):
        said.append(f"The profiles were built by {spec.profile_engine.name}.")
    if spec.ndcg == "release":
        said.append("nDCG is in the release's form, which scores ranks 1 and 2 alike.")
    return said


def rounded(value: float) -> float:
    return round(value, 6) + 0.0


def _condition(key: Key) -> Json:
    return {"condition": key.condition} if key.condition else {}
