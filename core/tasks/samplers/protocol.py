"""What a sampler is asked for, and a place for what it prepares once for each dataset."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ...datasets import Dataset

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Draw:
    """A request for `count` negatives to go with a user's positives. Items are positions."""

    dataset: Dataset
    user: str
    positives: np.ndarray
    touched: set[int]
    count: int
    rng: np.random.Generator


Sampler = Callable[[Draw], list[int]]


def once_per_dataset(prepare: Callable[[Dataset], T]) -> Callable[[Dataset], T]:
    """Keep each result for as long as its dataset lives. It must not refer to the dataset."""
    known: WeakKeyDictionary[Dataset, T] = WeakKeyDictionary()
    lock = threading.Lock()

    def prepared(dataset: Dataset) -> T:
        with lock:
            if dataset not in known:
                known[dataset] = prepare(dataset)
            return known[dataset]

    return prepared
