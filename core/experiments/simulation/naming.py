"""Telling apart files and functions of one name."""

import re
from collections.abc import Collection


def shortest_ending(path: str, paths: Collection[str]) -> str:
    """Shorten a path to the fewest last parts that tell it from the others: `v1/rank.csv`."""
    parts = _parts(path)
    others = [other for other in map(_parts, paths) if other != parts]
    for length in range(1, len(parts)):
        if all(other[-length:] != parts[-length:] for other in others):
            return "/".join(parts[-length:])
    return "/".join(parts)


def _parts(path: str) -> list[str]:
    return re.split(r"[\\/]", path)
