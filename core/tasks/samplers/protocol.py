"""What a negative sampler is given, and a cache for what it computes once per dataset."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

if TYPE_CHECKING:
    from ...datasets import Dataset


T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class NegativesRequest:
    """A request for `count` negatives to go with a user's positives.

    Items are given by their position in the dataset. `touched` has all of the user's items.
    """

    dataset: Dataset
    user: str
    positives: np.ndarray
    touched: set[int]
    count: int
    rng: np.random.Generator


Sampler = Callable[[NegativesRequest], list[int]]


def once_per_dataset(prepare: Callable[[Dataset], T]) -> Callable[[Dataset], T]:
    """Cache a function of a dataset for as long as the dataset lives. It is thread-safe.

    The result must not refer to the dataset, or the dataset would never be freed.
    """
    known: WeakKeyDictionary[Dataset, T] = WeakKeyDictionary()
    lock = threading.Lock()

    def prepared(dataset: Dataset) -> T:
        with lock:
            if dataset not in known:
                known[dataset] = prepare(dataset)
            return known[dataset]

    return prepared
