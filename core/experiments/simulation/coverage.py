"""Whether a user's own tables reach enough users, said before a test is started."""

from pathlib import Path

from ...domain.wording import count
from ...runs.context import RunContext
from .arms import Arms
from .spec import SimulationSpec


def thin_tables(spec: SimulationSpec, context: RunContext) -> list[str]:
    """Write a warning for each table that covers fewer users than are to be tested."""
    arms = Arms(spec, context)
    wanted = min(spec.users, context.dataset.n_users)
    covered = {arm.label: set(users) for arm in spec.arms if (users := arms.users_of(arm))}
    if spec.truth and arms.truth:
        covered[Path(spec.truth.file).name] = set(arms.truth.ratings)
    counts = {f"“{name}” covers": len(users) for name, users in covered.items()}
    if len(covered) > 1 and min(counts.values()) >= wanted:
        counts["These files have in common"] = len(set.intersection(*covered.values()))
    return [
        f"{which} only {count(users, 'user')} of the dataset's {context.dataset.n_users:,}, fewer "
        f"than the {wanted:,} asked for. Comparisons will rest on those few."
        for which, users in counts.items()
        if users < wanted
    ]
