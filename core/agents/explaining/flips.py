"""The smallest edit to a profile that puts a mistake right.

An edit switches off or negates up to three traits. Smaller edits are tried first, and among equals
those that negate least. Where deciding is free, that covers every edit of one trait, and of two
among the twelve that bear most on the item; on a model, only the likeliest.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from math import comb

from ...domain import Decision, Instance
from .redeciding import Changes, Redecider
from .results import Contribution, Flip

# By `deterministic`: for edits of one, two and three traits, how many traits are considered.
_SUSPECTS = {True: (50, 12, 4), False: (4, 2, 0)}
_CONFIRMATIONS = 3  # fresh decisions of a model, most of which must agree
_MOST_CONFIRMED = 2  # edits for each mistake


def is_right(instance: Instance, decision: Decision, item: str) -> bool:
    """Whether the item is picked (or first) just if it is real, or is rated within half a star."""
    question = instance.question
    if question.scale:
        miss = abs(decision.ratings[item] - instance.ratings[item])
        return miss <= 2 * question.scale.noticeable + 1e-9
    return (item in decision.items[: question.picks or 1]) == (item in instance.positives)


def mistakes(instance: Instance, decision: Decision) -> list[str]:
    """The candidates that the decision gets wrong. An instance with no truth has none."""
    if decision.invalid or not instance.positives:
        return []
    return [i.id for i in instance.question.candidates if not is_right(instance, decision, i.id)]


def most_decisions(traits: int, deterministic: bool) -> int:
    """The most decisions that the search for one flip can take."""
    pools = enumerate(_SUSPECTS[deterministic], 1)
    edits = sum(2**size * comb(min(traits, pool), size) for size, pool in pools)
    return edits + (0 if deterministic else _MOST_CONFIRMED * _CONFIRMATIONS)


def find_flip(
    again: Redecider,
    instance: Instance,
    decision: Decision,
    item: str,
    contributions: Sequence[Contribution],
    opposites: Mapping[str, str],
) -> Flip | None:
    """`opposites` has each trait's negation, by id."""

    def flips(changes: Changes, repeats: Sequence[str]) -> int:
        made = again.decide([(changes, repeat) for repeat in repeats])
        return sum(not one.invalid and is_right(instance, one, item) for one in made)

    if instance.question.scale:
        too_low = decision.ratings[item] < instance.ratings[item]
    else:
        too_low = item in instance.positives
    own = [c for c in contributions if c.item == item]
    suspects = [c.trait for c in sorted(own, key=lambda c: c.value if too_low else -c.value)]
    deterministic = again.engine.deterministic
    checks = [f"check {n}" for n in range(1 if deterministic else _CONFIRMATIONS)]
    failed = 0
    for changes in _edits(suspects, opposites, _SUSPECTS[deterministic]):
        # With no `repeat`, this is the very decision that the what-if shows for the edit.
        if not flips(changes, [""]):
            continue
        if 2 * (held := flips(changes, checks)) > len(checks):
            return Flip(item=item, changes=changes, held=held, tried=len(checks))
        if (failed := failed + 1) == _MOST_CONFIRMED:
            break
    return None


def _edits(
    suspects: Sequence[str], opposites: Mapping[str, str], pools: Sequence[int]
) -> Iterator[dict[str, str | None]]:
    for size, pool in enumerate(pools, 1):
        for negated in sorted(product((False, True), repeat=size), key=sum):
            for traits in combinations(suspects[:pool], size):
                yield {t: opposites[t] if n else None for t, n in zip(traits, negated, strict=True)}
