"""Which traits of several profiles say the same thing."""

from collections.abc import Sequence

from ..domain import Trait
from ..reading import TraitReader

_ALIKE = 0.75


def shared_traits(reader: TraitReader, profiles: Sequence[Sequence[Trait]]) -> list[list[set[int]]]:
    """For each profile's each trait, the other profiles with one of like subject and direction."""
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
    others = (
        {owners[m] for m in row.nonzero()[0] if directions[m] == directions[n]} - {owners[n]}
        for n, row in enumerate(alike)
    )
    return [[next(others) for _ in traits] for traits in profiles]
