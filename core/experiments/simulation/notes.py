"""What a reader must know of the real evidence, and of whatever the arms could not serve."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...domain.wording import count
from ...recommenders.serving import Skip
from .results import ArmTrial, Offline, SimulationUnit
from .spec import Arm, SimulationSpec

_SKIPS: dict[Skip, str] = {
    "unknown": "that the dataset lacks",
    "repeated": "that it had already listed",
    "known": "that were in the user's training events",
}


def caveat(spec: SimulationSpec, units: Sequence[SimulationUnit]) -> str:
    """Say what the real evidence is, and what limits it."""
    first = "listed items"
    if not spec.truth:
        return (
            f"Your log: how many of a recommender's {first} the person went on to choose. People "
            "only met what the old system showed them, which favours popular items."
        )
    trials = [trial for unit in units for trial in unit.trials.values()]
    rated = sum(t.rated for t in trials)
    served = sum(t.served for t in trials)
    file = Path(spec.truth.file).name
    share = rated / max(served, 1)
    return (
        f"Real people: the person's mean rating of a recommender's {first}, from {file}, "
        f"which covers {rated:,} of the {served:,} served ({share:.0%})."
    )


def offline_notes(spec: SimulationSpec, offline: Offline) -> list[str]:
    """Note where lists were cut short, or only a sample of the users was measured."""
    lines = []
    full = spec.pages * spec.page_size
    if 0 < offline.depth < full:
        lines.append(
            f"Each user's lists were cut to their shortest, which typically has "
            f"{count(offline.depth, 'item')} and not {full:,}."
        )
    if offline.users < offline.covered:
        lines.append(
            f"The offline metrics are of a random {offline.users:,} of the {offline.covered:,} "
            "users. With only files as recommenders, they are of all."
        )
    return lines


def notes(spec: SimulationSpec, units: Sequence[SimulationUnit]) -> list[str]:
    """Note the users, items and sessions that were left out, and why."""
    lines = spec.table_notes
    if left := [unit for unit in units if unit.left_out]:
        lines.append(
            f"Left out, for want of an agent: {count(len(left), 'user')}. {left[0].left_out}"
        )
    played = [unit for unit in units if unit.trials]
    for arm in spec.arms:
        lines += _arm_notes(spec, arm, {unit.user: unit.trials[arm.name] for unit in played})
    served = {frozenset(u.user for u in played if u.trials[arm.name].sessions) for arm in spec.arms}
    if len(served) > 1:
        lines.append(
            "The recommenders cover different users. Each one's scores are over its own users and "
            "a gap is over those that both have, so compare them by their gaps."
        )
    if any(unit.readiness and not unit.readiness.users for unit in played):
        lines.append("Histories are too short to calibrate the agents' readiness to pick.")
    return lines


def _arm_notes(spec: SimulationSpec, arm: Arm, trials: dict[str, ArmTrial]) -> Iterator[str]:
    def of_all(users: int) -> str:
        return f"{users:,} of {count(len(trials), 'user')}"

    if failed := [(user, trial.failed) for user, trial in trials.items() if trial.failed]:
        user, reason = failed[0]
        yield (
            f"{arm.label} failed for {of_all(len(failed))}, who are left out of that list "
            f"(user {user}: {reason})."
        )
    if empty := [user for user, trial in trials.items() if not (trial.served or trial.failed)]:
        yield (
            f"{arm.label} had nothing to show {of_all(len(empty))} (such as '{empty[0]}'), who "
            "are left out of that list: it listed no item for them that was both known and new."
        )
    for reason, words in _SKIPS.items():
        skipped = [item for trial in trials.values() for item in trial.skipped.get(reason, ())]
        if skipped:
            yield (
                f"{arm.label} listed items {words}, which were skipped "
                f"({len(skipped):,}, such as '{skipped[0]}')."
            )
    every = [session for trial in trials.values() for session in trial.sessions]
    if unusable := Counter(s.pages[-1].reaction.invalid for s in every if s.ending == "unusable"):
        yield (
            f"{arm.label}: {unusable.total():,} of {len(every):,} sessions ended in an unusable "
            f"reply, and count in no score ({unusable.most_common(1)[0][0]})."
        )
