"""Finding the traits that several profiles have in common."""

from collections.abc import Sequence

from ..domain import Trait
from ..reading import TraitReader

_ALIKE = 0.75


def shared_traits(reader: TraitReader, profiles: Sequence[Sequence[Trait]]) -> list[list[set[int]]]:
    """For each trait of each profile, find the other profiles that have a similar trait.

    Two traits are similar if they are about the same subject, and both are likes or both are
    dislikes. Profiles are identified by their positions in `profiles`.
    """
    texts = [trait.text for traits in profiles for trait in traits]
    owners = [number for number, traits in enumerate(profiles) for _ in traits]
    if not texts:
        return [[] for _ in profiles]
    readings = [reader.read(text) for text in texts]
    directions = [reading.direction for reading in readings]
    # A trait that lists several subjects is shared if any one of them is.
    subjects = [{(taste.subject, taste.affinity > 0) for taste in r.tastes} for r in readings]
    alike = reader.similarity(texts, texts) >= _ALIKE
    alike |= [[bool(ours & theirs) for theirs in subjects] for ours in subjects]
    shared: list[list[set[int]]] = [[] for _ in profiles]
    for n, row in enumerate(alike):
        holders = {owners[m] for m in row.nonzero()[0] if directions[m] == directions[n]}
        shared[owners[n]].append(holders - {owners[n]})
    return shared
