"""From what a user gives as arms and truth to what a spec stores, and back to recommenders."""

import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from ...datasets import Source
from ...datasets.tables.sources import source_name
from ...domain import TraitscopeError, Unavailable, derive_seed
from ...recommenders.built_in import BUILT_IN_ARMS, FittedArm
from ...recommenders.serving import Recommender
from ...recommenders.table_roles import rankings_kind, truth_kind
from ...recommenders.tables import Rankings, Truth, rankings_in, truth_in
from ...runs.context import RunContext
from ...runs.methods.own_methods import call_function, is_file, is_function
from .spec import Arm, SimulationSpec, StoredTable
from .tables_given import STORED_TABLES, GivenTables

GivenArm: TypeAlias = Source | Callable[..., object]

MOSTLY_UNKNOWN = 0.5
_USERS_TRIED = 50  # to see whether a function gives ids that the dataset knows


def add_arm(tables: GivenTables, given: GivenArm, name: str = "") -> list[Arm]:
    """Make an arm, or all the arms of a table. A table is stored, so its file may then change."""
    if callable(given) or (isinstance(given, str) and not is_table(given)):
        return [Arm.of(given, name)]
    dataset = tables.context.dataset
    file = source_name(given, f"{name or 'rankings'}.csv")
    found, notes = rankings_in(tables.read(given, file, rankings_kind(dataset)), dataset)
    return [
        Arm(
            name=(name if len(found) == 1 else "") or own or Path(file).stem,
            table=tables.keep(given, file, rankings, notes),
        )
        for own, rankings in found.items()
    ]


def add_truth(tables: GivenTables, given: Source) -> StoredTable:
    """Read and store a table of real ratings."""
    dataset = tables.context.dataset
    file = source_name(given, "truth.csv")
    truth, notes = truth_in(tables.read(given, file, truth_kind(dataset)), dataset)
    return tables.keep(given, file, truth, notes)


def is_table(given: GivenArm) -> bool:
    """Whether an arm is given as a table, and not as a function or a built-in arm's name."""
    if not isinstance(given, str):
        return not callable(given)
    if given in BUILT_IN_ARMS or is_function(given):
        return False
    return is_file(given) or Path(given).exists()


class ArmFailed(TraitscopeError):
    """A user's function raised an error, or returned something other than item ids."""


class Arms:
    """A spec's recommenders, each fitted or read on first use. Safe to share between threads."""

    def __init__(self, spec: SimulationSpec, context: RunContext) -> None:
        self._spec = spec
        self._context = context
        tables = (spec.truth, *(arm.table for arm in spec.arms))
        context.uploads |= {(STORED_TABLES, table.key) for table in tables if table}
        self._made: dict[Arm, Recommender] = {}
        self._unknown: dict[Arm, float] = {}
        self._lock = threading.Lock()

    def recommender(self, arm: Arm) -> Recommender:
        """Give an arm's recommender."""
        with self._lock:
            if arm not in self._made:
                self._made[arm] = self._make(arm)
            return self._made[arm]

    def users_of(self, arm: Arm) -> Collection[str] | None:
        """List the users whom a table covers. It is None for an arm that can serve anyone."""
        found = self.recommender(arm) if arm.table else None
        return found.lists if isinstance(found, Rankings) else None

    def lists(self, arm: Arm, users: Sequence[str], count: int) -> list[np.ndarray]:
        """Give the positions of the items that an arm ranks first for each user, before any pick.

        A list is long enough to hold `count` new items, and keeps any that the user already has.
        """
        recommender = self.recommender(arm)
        if isinstance(recommender, FittedArm):
            return recommender.top(users, count)
        ranked = [self._ranked(recommender, user, count) for user in users]
        positions = self._context.dataset.find_items([item for own in ranked for item in own])
        lists = np.split(positions, np.cumsum([len(own) for own in ranked], dtype=int))
        return [own[own >= 0] for own in lists[:-1]]

    def unknown_share(self, arm: Arm) -> float:
        """Give the share of an arm's ids that the dataset lacks."""
        if arm.built_in:
            return 0.0
        recommender = self.recommender(arm)
        if isinstance(recommender, Rankings):
            return recommender.unknown
        if arm not in self._unknown:
            dataset = self._context.dataset
            users = dataset.user_ids(dataset.shuffled_users(0)[:_USERS_TRIED])
            ids = [item for user in users for item in self._ranked(recommender, user, 10)]
            self._unknown[arm] = float((dataset.find_items(ids) < 0).mean()) if ids else 0.0
        return self._unknown[arm]

    def sets_depth(self, arm: Arm) -> bool:
        """Whether other lists are cut to this arm's length, which a broken arm must not cause."""
        return self.unknown_share(arm) <= MOSTLY_UNKNOWN

    def _ranked(self, recommender: Recommender, user: str, count: int) -> list[str]:
        """A user's distinct ids, or none if the arm fails for them, which sessions report."""
        dataset = self._context.dataset
        wanted = count + int(dataset.train_counts[dataset.user_position(user)])
        try:
            ids = recommender(user, [], min(wanted, dataset.n_items))
        except ArmFailed:
            return []
        return list(dict.fromkeys(ids[: 2 * wanted]))

    @cached_property
    def truth(self) -> Truth | None:
        """The real ratings that the test is checked against, if it has any."""
        table = self._spec.truth
        return Truth.model_validate(self._stored(table)) if table else None

    def _make(self, arm: Arm) -> Recommender:
        dataset = self._context.dataset
        if arm.table:
            return Rankings.model_validate(self._stored(arm.table))
        if arm.built_in:
            # A table can't answer to picks, so beside one the built-in arms don't either.
            adapts = not any(other.table for other in self._spec.arms)
            return FittedArm(arm.built_in, dataset, derive_seed(self._spec.seed, arm.name), adapts)

        def recommend(user: str, picks: Sequence[str], count: int) -> list[str]:
            return call_function(
                arm.function, (user, picks, count), lambda ids: _ids(ids, dataset.n_items), _failed
            )

        return recommend

    def _stored(self, table: StoredTable) -> object:
        if (body := self._context.documents.get(STORED_TABLES, table.key)) is None:
            raise Unavailable(f"This workspace has no copy of {table.file}. Give the file again.")
        return body


def _ids(returned: object, most: int) -> list[str]:
    """Numbers are taken as ids, since a DataFrame's often are."""
    if returned is None:
        return []
    unordered = isinstance(returned, str | bytes | set | Mapping | pd.DataFrame)
    if unordered or not isinstance(returned, Iterable):
        raise TypeError(f"it must return a list of item ids, not {type(returned).__name__}")
    whole = (int(v) if isinstance(v, float) and v.is_integer() else v for v in returned)
    return list(map(str, islice(whole, most)))


def _failed(error: Exception) -> ArmFailed:
    return ArmFailed(f"{type(error).__name__}: {error}")
