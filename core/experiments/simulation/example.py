"""One user's two lists side by side, to make a test's result concrete."""

from collections.abc import Sequence

from ...datasets import Dataset
from .advice import leading
from .results import ArmTrial, Example, SimulationSummary, SimulationUnit

_SHOWN = 5


def example_of(
    summary: SimulationSummary, units: Sequence[SimulationUnit], dataset: Dataset
) -> Example | None:
    """Take the baseline's and the best candidate's lists of the first user who saw both.

    The user is not chosen for how the lists did, so the example flatters neither.
    """
    best = leading(summary)
    if best is None:
        return None
    for unit in units:
        trials = {arm: unit.trials.get(arm) for arm in (best.baseline, best.arm)}
        lists = {arm: _top(trial, summary, dataset) for arm, trial in trials.items() if trial}
        if len(lists) == 2 and all(lists.values()):
            return Example(user=unit.user, lists=lists)
    return None


def _top(trial: ArmTrial, summary: SimulationSummary, dataset: Dataset) -> list[str]:
    shown = trial.sessions[0].shown[:_SHOWN] if trial.sessions else []
    lines = []
    for item in dataset.items(shown).values():
        if item.id not in trial.evidence:
            lines.append(item.label)
        elif summary.evidence == "truth":
            lines.append(f"{item.label} · rated {trial.evidence[item.id]:g}")
        else:
            lines.append(f"{item.label} · chosen later")
    return lines
