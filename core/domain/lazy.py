"""A mapping that may be far larger than memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")

_CACHE_SIZE = 256


class LazyMapping(Mapping[str, T]):
    """A mapping with known keys, whose values are read on demand and cached for a while."""

    def __init__(self, keys: Iterable[str], read: Callable[[str], T]) -> None:
        self._keys = dict.fromkeys(keys)
        self._read = lru_cache(_CACHE_SIZE)(read)

    def __getitem__(self, key: str) -> T:
        if key not in self._keys:
            raise KeyError(key)
        return self._read(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
