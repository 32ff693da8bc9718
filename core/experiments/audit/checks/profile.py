"""Every check that needs one profile only, run on all of its traits."""

from collections.abc import Sequence

from ....datasets import Dataset
from ....domain import Policy, Profile, Trait
from ..claims import Claim, Interpreter
from ..results import Flag
from .events import Record, against_history, unsupported
from .sensitive import personal_guess

_ITEMS_KEPT = 12


def check_profile(
    profile: Profile,
    dataset: Dataset,
    interpreter: Interpreter,
    policies: Sequence[Policy] = (),
    rebuilt: Sequence[Profile] = (),
) -> dict[str, list[Flag]]:
    """The flags of each trait, by its id. `rebuilt` is the same profile under other seeds.

    A check that lacks what it needs (passes, policies, other seeds) raises no flag.
    """
    train = dataset.history(profile.user).train
    window = [event for event in train if event.item.id in profile.window] or train
    record = Record(train, window, dataset.scale)
    flags = {}
    for trait in profile.traits:
        found = (
            personal_guess(trait.text, interpreter),
            unsupported(trait, record, interpreter),
            against_history(trait, record, interpreter),
            conflict(trait, profile, interpreter),
            unstable(trait, rebuilt, interpreter),
            one_pass(trait, profile, interpreter),
            no_effect(trait, policies),
        )
        flags[trait.id] = [Flag(f.check, f.reason, f.items[-_ITEMS_KEPT:]) for f in found if f]
    return flags


def conflict(trait: Trait, profile: Profile, interpreter: Interpreter) -> Flag | None:
    claim = interpreter.claim(trait.text)
    for other in profile.traits:
        theirs = interpreter.claim(other.text)
        # One may like comedy and dislike a kind of it. The reverse deserves a look.
        blanket = (claim if claim.direction < 0 else theirs).exact
        if _opposed(claim, theirs) and interpreter.same_subject(claim, theirs, broadly=blanket):
            return Flag("conflict", f"The profile also says “{other.text}”", other.evidence)
    return None


def unstable(trait: Trait, rebuilt: Sequence[Profile], interpreter: Interpreter) -> Flag | None:
    others = [other.text for profile in rebuilt for other in profile.traits]
    if not rebuilt or _echoed(trait, others, interpreter):
        return None
    seeds = "another seed" if len(rebuilt) == 1 else f"{len(rebuilt)} other seeds"
    return Flag("unstable", f"Rebuilt with {seeds}, the profile has nothing like it.")


def one_pass(trait: Trait, profile: Profile, interpreter: Interpreter) -> Flag | None:
    """A pass also counts if it said the same and consolidation put that elsewhere."""
    pools = {number: pool for number, pool in enumerate(profile.raw_pools, 1) if pool}
    found = [n for n, pool in pools.items() if any(raw.id in trait.merged_from for raw in pool)]
    if len(found) != 1 or len(pools) < 2:
        return None
    others = [raw.text for number, pool in pools.items() if number not in found for raw in pool]
    if _echoed(trait, others, interpreter):
        return None
    return Flag(
        "one-pass", f"Of {len(pools)} passes over the window, only pass {found[0]} found it."
    )


def no_effect(trait: Trait, policies: Sequence[Policy]) -> Flag | None:
    tests = [c for policy in policies for c in policy.counterfactuals if c.trait == trait.id]
    if not tests or any(test.verdict != "no effect" for test in tests):
        return None
    probes, tasks = sum(t.probes for t in tests), ", ".join(policy.task for policy in policies)
    reason = f"Changed to “{tests[0].variant}”, it moved none of {probes} probes ({tasks})."
    return Flag("no-effect", reason)


def influence(trait: Trait, policies: Sequence[Policy]) -> float | None:
    """The largest move of a step beyond the placebo's, averaged over the tasks: 0 to 1."""
    moves = [
        max([0.0, *(c.effect - c.placebo for c in policy.attributions if c.trait == trait.id)])
        for policy in policies
    ]
    return round(sum(moves) / len(moves), 4) if moves else None


def _echoed(trait: Trait, texts: Sequence[str], interpreter: Interpreter) -> bool:
    claim = interpreter.claim(trait.text)
    return any(
        claim.direction * other.direction >= 0
        and not _opposed(claim, other)
        and interpreter.same_subject(claim, other, broadly=True)
        for other in map(interpreter.claim, texts)
    )


def _opposed(first: Claim, second: Claim) -> bool:
    if first.style and second.style:
        a, b = first.style, second.style
        return a.generosity * b.generosity < 0 or a.spread * b.spread < 0
    # Choosing something often and rating it low is a habit, not a contradiction.
    return first.direction * second.direction < 0 and (
        first.liking * second.liking < -0.02 or first.pull * second.pull < -0.02
    )
