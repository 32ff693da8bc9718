"""Finding a flip: the smallest edit of a profile that fixes one mistake in a decision.

An edit switches off or negates up to three traits. Smaller edits are tried first, and among equals
those that negate fewest. On a deterministic engine, where deciding is free, the search covers every
edit of one trait, and of two among the twelve that affect the item most. On a language model it
tries only the likeliest edits.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from math import comb

from ...domain import Decision, Instance
from ..what_if import Changes, Redecider
from .results import Flip, TraitContribution

# By `deterministic`: for edits of one, two and three traits, how many traits are considered.
_SUSPECTS = {True: (50, 12, 4), False: (4, 2, 0)}
_CONFIRMATIONS = 3  # fresh decisions of a model, most of which must agree
_MOST_CONFIRMED = 2  # the search gives up once so many edits have failed their confirmation


def is_right(instance: Instance, decision: Decision, item: str) -> bool:
    """Tell whether the decision is right about one item.

    A rating is right within half a star on five. Otherwise the item must be picked, or ranked
    first, exactly if the user really chose it.
    """
    question = instance.question
    if question.scale:
        miss = abs(decision.ratings[item] - instance.ratings[item])
        return miss <= 2 * question.scale.noticeable + 1e-9
    return (item in decision.items[: question.picks or 1]) == (item in instance.positives)


def mistakes(instance: Instance, decision: Decision) -> list[str]:
    """List the candidates that the decision gets wrong. Without a right answer there are none."""
    if decision.invalid or not instance.positives:
        return []
    return [i.id for i in instance.question.candidates if not is_right(instance, decision, i.id)]


def most_decisions(traits: int, deterministic: bool) -> int:
    """Return the most decisions that the search for one flip can take."""
    pools = enumerate(_SUSPECTS[deterministic], 1)
    edits = sum(2**size * comb(min(traits, pool), size) for size, pool in pools)
    return edits + (0 if deterministic else _MOST_CONFIRMED * _CONFIRMATIONS)


def find_flip(
    redecider: Redecider,
    instance: Instance,
    decision: Decision,
    item: str,
    contributions: Sequence[TraitContribution],
    opposites: Mapping[str, str],
) -> Flip | None:
    """Search for the smallest edit that makes the decision right about `item`.

    `opposites` has each trait's negation, by id. An edit that works is confirmed by deciding again.
    """

    def times_right(changes: Changes, repeats: Sequence[str]) -> int:
        made = redecider.decide([(changes, repeat) for repeat in repeats])
        return sum(not one.invalid and is_right(instance, one, item) for one in made)

    if instance.question.scale:
        too_low = decision.ratings[item] < instance.ratings[item]
    else:
        too_low = item in instance.positives
    own = [c for c in contributions if c.item == item]
    suspects = [c.trait for c in sorted(own, key=lambda c: c.value if too_low else -c.value)]
    deterministic = redecider.engine.deterministic
    checks = [f"check {n}" for n in range(1 if deterministic else _CONFIRMATIONS)]
    failed = 0
    for changes in _edits(suspects, opposites, _SUSPECTS[deterministic]):
        # With no `repeat`, this is the very decision that the what-if shows for the edit.
        if not times_right(changes, [""]):
            continue
        held = times_right(changes, checks)
        if 2 * held > len(checks):
            return Flip(item=item, changes=changes, held=held, tried=len(checks))
        failed += 1
        if failed == _MOST_CONFIRMED:
            break
    return None


def _edits(
    suspects: Sequence[str], opposites: Mapping[str, str], pools: Sequence[int]
) -> Iterator[dict[str, str | None]]:
    """Yield edits in the order to try them. `pools` limits the suspects for each size of edit."""
    for size, pool in enumerate(pools, 1):
        for negated in sorted(product((False, True), repeat=size), key=sum):
            for traits in combinations(suspects[:pool], size):
                yield {
                    trait: opposites[trait] if negate else None
                    for trait, negate in zip(traits, negated, strict=True)
                }
