"""What needs a run's units and not just its summary: each user's score, and two runs' gaps."""

import math
from collections.abc import Mapping
from functools import partial

import pandas as pd

from ...domain import Json
from ...recommenders.references import REFERENCE_ENGINE
from ...stats.intervals import Estimate, holm
from .results import Entrant, Gap
from .scores import Cells, Key, Totals
from .summary import rounded, tested_gap
from .wording import claim_again, entrant_name, listed, metric_words, users_text


class RunGap(Gap, Entrant):
    """A method's `mean` in one run minus its `other_mean` in another."""

    other_engine: str
    metric: str
    paired: bool
    mean: float
    other_mean: float


def user_scores(cells: Cells) -> pd.DataFrame:
    """One row for each user, engine, method and metric."""
    frames = [
        pd.DataFrame(
            {
                "user": list(cell.every.rows),
                "engine": key.engine,
                "method": key.method,
                "task": key.setting.task,
                "metric": metric,
                "score": cell.every.by_user(metric),
            }
        )
        for key, cell in cells.items()
        for metric in key.setting.metrics
    ]
    return pd.concat(frames, ignore_index=True)


def run_gaps(first: Cells, second: Cells, metric: str, *, same_data: bool) -> list[RunGap]:
    """For each method that both runs have, the first run's score minus the second's.

    Where the runs share at least half of the smaller one's users, the test is paired, and the
    means are those users'.
    """
    ours, theirs = _of_metric(first, metric), _of_metric(second, metric)
    tests = []
    for key, totals in ours.items():
        alike = [other for other in theirs if other.method == key.method]
        if not alike:
            continue
        match = next((other for other in alike if other.engine == key.engine), alike[0])
        other = theirs[match]
        shared = [user for user in totals.rows if same_data and user in other.rows]
        paired = 2 * len(shared) >= min(len(totals.rows), len(other.rows))
        gap = totals.minus(other, metric) if paired else _unpaired(totals, other, metric)
        assert gap
        one, two = (rounded(t.value(metric, shared if paired else None)) for t in (totals, other))
        row = partial(
            RunGap,
            engine=key.engine,
            method=key.method,
            other_engine=match.engine,
            metric=metric,
            paired=paired,
            mean=one,
            other_mean=two,
        )
        tests.append((row, gap, totals))
    return [
        row(**dict(tested_gap(gap, p, level, totals.ceiling(metric))))
        for (row, gap, totals), (p, level) in zip(
            tests, holm([gap.p for _, gap, _ in tests]), strict=True
        )
    ]


def gaps_sentence(gaps: list[RunGap]) -> str:
    if not gaps:
        return "These two runs have no method in common on this metric."
    real = [row for row in gaps if row.real]
    if not real:
        return "No method's score can be told apart between the two runs."
    agents = [row for row in real if row.engine != REFERENCE_ENGINE]
    most = max(agents or real, key=lambda row: abs(row.gap))
    words, differ = metric_words(most.metric), "differ" if real[1:] else "differs"
    return (
        f"{len(real)} of {len(gaps)} scores really {differ} between the runs. "
        f"{entrant_name(most, False)} {words.claim.format(words.number(most.mean))} in this run, "
        f"and {claim_again(most.metric, most.other_mean)} in the other."
    )


def whose_gaps(gaps: list[RunGap]) -> str:
    """Which users the gaps rest on."""
    if paired := [row.users for row in gaps if row.paired]:
        return (
            f"The sentence and the table use only the {users_text(max(paired))} that both runs "
            "share. The chart shows each run's own users, so its figures can differ."
        )
    return "The runs share too few users to be paired, so each is taken with all of its own."


def differences(first: Json, second: Json) -> str:
    """What differs between two runs, from each one's settings by name."""
    ours, theirs = _flat(first), _flat(second)
    said = [
        f"{name} ({ours.get(name, 'not set')} here; {theirs.get(name, 'not set')} there)"
        for name in ours | theirs
        if ours.get(name) != theirs.get(name)
    ]
    return f"The runs differ in {listed(said)}." if said else "The runs have the same settings."


def _flat(settings: Json, group: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in settings.items():
        name = f"{group} {key}".strip().replace("_", " ")
        if isinstance(value, dict):
            flat |= _flat(value, name)
        elif isinstance(value, bool):
            flat[name] = "on" if value else "off"
        elif value or value == 0:
            flat[name] = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return flat


def _of_metric(cells: Cells, metric: str) -> Mapping[Key, Totals]:
    return {key: cell.every for key, cell in cells.items() if metric in key.setting.metrics}


def _unpaired(first: Totals, second: Totals, metric: str) -> Estimate:
    """The smaller run's degrees of freedom stand in for Welch's, which errs on the safe side."""
    one, other = first.estimate(metric), second.estimate(metric)
    error = math.hypot(one.error, other.error)
    return Estimate(one.value - other.value, error, min(one.users, other.users))
