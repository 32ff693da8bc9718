"""Checks an arm before it is judged: are its ids known, and did it see the held-out events?"""

import shlex
from collections.abc import Iterator

from ...domain import digest
from ...recommenders.leaks import DEPTH, MOST_USERS, Hits, check_list
from ...runs.context import RunContext
from .arms import MOSTLY_UNKNOWN, Arms
from .results import Fault
from .spec import Arm, SimulationSpec

_VERSION = 3  # of the checks, whose results are stored for each table


def faults_of(spec: SimulationSpec, context: RunContext, arms: Arms) -> Iterator[Fault]:
    """Check each arm of the user's own. The built-in ones only ever see training events."""
    for arm in spec.arms:
        if not arm.built_in and (fault := _fault(arm, spec, context, arms)):
            yield fault


def table_faults(spec: SimulationSpec, context: RunContext) -> list[Fault]:
    """Say what is wrong with the arms that are tables, which can be known before a test starts."""
    arms = Arms(spec, context)
    faults = (_fault(arm, spec, context, arms) for arm in spec.arms if arm.table)
    return list(filter(None, faults))


def _fault(arm: Arm, spec: SimulationSpec, context: RunContext, arms: Arms) -> Fault | None:
    dataset = context.dataset
    export = shlex.join(["traitscope", "datasets", "export", dataset.name, "--out", "split"])
    unknown = arms.unknown_share(arm)
    if unknown > MOSTLY_UNKNOWN:
        why = (
            f"{arm.label} can't be judged: {unknown:.0%} of its ids are unknown to the dataset. "
            "Use the ids of the training events, which this command writes:"
        )
        return Fault(arm=arm.name, cause="unknown", why=why, command=export)
    # Real ratings are no part of the log, so fitting on all of it gives nothing away about them.
    if spec.truth or dataset.partial or not dataset.testable.any():
        return None

    leak, found, expected = _leak(arm, context, arms)
    if not leak:
        return None
    if leak == "filtered":
        cause = "seems to leave out the test events, as a ranker fitted on the whole log does"
    else:
        cause = "has evidently seen the test events"
    why = (
        f"{arm.label} {cause}: its lists hold {found:,} of them, where such lists should hold "
        f"about {expected:,}. Fit it on the training events alone, which this command writes:"
    )
    return Fault(arm=arm.name, cause=leak, why=why, command=export)


def _leak(arm: Arm, context: RunContext, arms: Arms) -> tuple[str, int, int]:
    """Count an arm's hits, over all its users and not just the cohort. A table's are stored."""
    dataset = context.dataset
    key = digest(dataset.fingerprint, arm.table and arm.table.key, _VERSION)
    stored = context.documents.get("arm check", key) if arm.table else None
    if stored is None:
        order = dataset.shuffled_users(0)
        users = dataset.user_ids(order[dataset.testable[order]])
        if (covered := arms.users_of(arm)) is not None:
            users = [user for user in users if user in covered]
        users = users[:MOST_USERS]
        lists = zip(users, arms.lists(arm, users, DEPTH), strict=True)
        hits = Hits([check_list(dataset, user, items) for user, items in lists], dataset.n_users)
        stored = {"leak": hits.leak or "", "found": hits.found, "expected": round(hits.expected)}
        if arm.table:
            context.documents.keep("arm check", key, stored)
    return stored["leak"], stored["found"], stored["expected"]
