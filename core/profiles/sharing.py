"""Which traits of several profiles say the same thing."""

from collections.abc import Sequence

from ..domain import Trait
from ..engines.embedded import EmbeddedEngine

_ALIKE = 0.75


def shared_traits(
    reader: EmbeddedEngine, profiles: Sequence[Sequence[Trait]]
) -> list[list[set[int]]]:
    """For each profile's each trait, the other profiles with one of like subject and direction."""
    texts = [trait.text for traits in profiles for trait in traits]
    owners = [number for number, traits in enumerate(profiles) for _ in traits]
    if not texts:
        return [[] for _ in profiles]
    directions = [reader.read(text).direction for text in texts]
    alike = reader.similarity(texts, texts) >= _ALIKE
    others = (
        {owners[m] for m in row.nonzero()[0] if directions[m] == directions[n]} - {owners[n]}
        for n, row in enumerate(alike)
    )
    return [[next(others) for _ in traits] for traits in profiles]
