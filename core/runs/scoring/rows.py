"""A row of numbers for each user, held as one matrix: a run may have 100,000 users."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np


class Rows(Mapping[str, np.ndarray]):
    def __init__(self, users: Sequence[str], matrix: np.ndarray) -> None:
        self._places, self._matrix = _places(tuple(users)), matrix

    def __getitem__(self, user: str) -> np.ndarray:
        return np.asarray(self._matrix[self._places[user]])

    def __contains__(self, user: object) -> bool:
        return user in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def of(self, users: Sequence[str]) -> np.ndarray:
        """These users' rows, in their order."""
        return self._matrix[list(map(self._places.__getitem__, users))]


class GrowingRows:
    """Takes users in any order, and gives them in order of id."""

    def __init__(self) -> None:
        self._users: list[str] = []
        self._numbers = array("d")

    def add(self, user: str, row: np.ndarray) -> None:
        self._users.append(user)
        self._numbers.extend(row.tolist())

    def finished(self) -> Rows:
        order = sorted(range(len(self._users)), key=self._users.__getitem__)
        matrix = np.array(self._numbers).reshape(len(order), -1 if order else 0)
        return Rows([self._users[place] for place in order], matrix[order])


@lru_cache(maxsize=8)  # most of a run's cells have the same users, and so share one of these
def _places(users: tuple[str, ...]) -> dict[str, int]:
    return {user: place for place, user in enumerate(users)}
