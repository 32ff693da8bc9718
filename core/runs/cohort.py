"""Which users a run is about: how they are drawn, and how a result says who they were."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ..domain import Result, TraitscopeError, Unavailable, choose, rng_for
from ..domain.wording import count
from ..tasks import Setting
from ..tasks.settings import PICKS, events_needed, qualifies

if TYPE_CHECKING:
    from ..datasets import Dataset, ReadOptions

# Whom a cohort is drawn from. `qualified` users have enough events for every setting of the run.
# `longest` takes users with 21 events first, then 11, then 2, whatever the run asks of them.
Rule = Literal["qualified", "everyone", "longest"]
RULES: tuple[Rule, ...] = get_args(Rule)
# The words of a command that say how a user's file was read. They are stored only if there are any.
ReadWith = Annotated[tuple[str, ...], Field(exclude_if=lambda words: not words)]


class UserList(BaseModel):
    """A cohort that is a list of user ids. Results name it by `label`, and commands by `file`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    users: tuple[str, ...] = Field(min_length=1)
    label: str = "the list"
    file: str = ""
    options: ReadWith = ()

    @classmethod
    def read(
        cls, path: str | Path, options: ReadOptions | None = None, *, several: bool = False
    ) -> UserList:
        """Read a file with one id on each line, or a table with a column of users.

        With `several`, the `options` are also for a command's other files.
        """
        from .cohort_file import read_user_ids  # it loads pandas, which `--help` does without

        if not (users := dict.fromkeys(read_user_ids(Path(path), options, several=several))):
            raise TraitscopeError(f"{path} holds no user ids. Write one on each line.")
        words = options.words if options else ()
        return cls(users=tuple(users), label=Path(path).name, file=str(path), options=words)

    def __str__(self) -> str:
        return self.file or self.label


def read_cohort(
    given: str, options: ReadOptions | None = None, *, several: bool = False
) -> Rule | UserList:
    """Read a command's `--cohort`, which is a rule or a file of ids."""
    if given in RULES:
        return given
    if not Path(given).exists():
        raise TraitscopeError(f"The cohort '{given}' is not qualified, everyone or a file of ids.")
    return UserList.read(given, options, several=several)


def _checked(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return UserList(users=tuple(map(str, given)))
    return choose("cohort", given, RULES) if isinstance(given, str) else given


# A spec's field. It takes a rule, a `UserList`, or plain ids.
Cohort = Annotated[Rule | UserList, BeforeValidator(_checked)]


def users_for_list(fields: Any) -> Any:
    """Default a spec's `users` to the whole of its list of ids. It is a model validator."""
    if not isinstance(fields, dict) or "users" in fields:
        return fields
    cohort = _checked(fields.get("cohort"))
    return fields | {"users": len(cohort.users)} if isinstance(cohort, UserList) else fields


class Tested(Result):
    """Who a result is about: `users` out of the `eligible`, out of the dataset's `total`.

    The eligible have at least `min_events` events and, if `among` names a list of ids, are in it.
    `first` names the profile sets or files whose users were drawn before others. A `partial`
    dataset holds only the users of an imported run.
    """

    users: int
    eligible: int
    total: int
    min_events: int
    among: str = ""
    first: str = ""
    partial: bool = False

    @property
    def sentence(self) -> str:
        """The same in words: "Tested on 200 of the 935 users (4%) with 21 or more events"."""
        if self.total == 1 and not self.partial:
            return "Tested on one person."
        share = self.eligible / self.total
        percent = f"{min(share, 0.99):.0%}" if share >= 0.005 else "under 1%"
        pool = count(self.eligible, "user")
        if self.partial:
            pool += " of a run file"
        elif share < 1 and not self.among:  # otherwise it would be heard as the share tested
            pool += f" ({percent})"
        among = f" in {self.among}" if self.among else ""
        first = f", starting with those in {self.first}" if self.first else ""
        return (
            f"Tested on {self.users:,} of the {pool} with {self.min_events} or more "
            f"events{among}{first}."
        )


@dataclass(frozen=True)
class Population:
    """The users whom a cohort is drawn from. `order` has their positions, in drawing order."""

    dataset: Dataset
    cohort: Rule | UserList
    order: np.ndarray
    min_events: int

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        cohort: Rule | UserList,
        seed: int = 0,
        settings: Iterable[Setting] = (),
        min_train: int = 1,
    ) -> Population:
        """Find and shuffle the users who may be drawn: those with `min_train` training events.

        The cohort `qualified` must also qualify for all the `settings`. A setting that nobody
        qualifies for is ignored, so that the others can still be run.
        """
        able = dataset.train_counts >= min_train
        min_events = math.ceil(min_train * 5 / 4)  # the first 80% of a history is for training
        if isinstance(cohort, UserList):
            able = able & _mask(dataset, cohort.users)
        elif cohort == "qualified":
            for setting in settings:
                qualified = able & qualifies(dataset, setting)
                if qualified.any():
                    able = qualified
                    min_events = max(min_events, events_needed(setting))
        if not able.any():
            raise Unavailable(_nobody(dataset, cohort, min_train))
        shuffled = rng_for(seed, "cohort").permutation(dataset.n_users)
        order = shuffled[able[shuffled]]
        if cohort == "longest":
            order = order[np.argsort(-_sizes_met(dataset, order), kind="stable")]
        return cls(dataset, cohort, order, min_events)

    def draw(self, users: int, first: Collection[str] = ()) -> list[str]:
        """Draw up to `users` ids, taking those in `first` before all others.

        A smaller draw is the start of a larger one, so their runs share profiles.
        """
        order = self.order
        if first:
            order = order[np.argsort(~_mask(self.dataset, first)[order], kind="stable")]
        return self.dataset.user_ids(order[:users])

    def tested(self, users: Collection[str], first: Sequence[str] = ()) -> Tested:
        """Describe who was tested, for a result on these users. `first` is as in `Tested`."""
        dataset = self.dataset
        eligible = len(self.order)
        min_events = self.min_events
        if self.cohort == "longest" and users:
            met = _sizes_met(dataset, self.order)
            least = met[_mask(dataset, users)[self.order]].min(initial=len(PICKS))
            eligible = int((met >= least).sum())
            min_events = max(min_events, events_needed(Setting("discrimination", PICKS[least - 1])))
        particulars: dict[str, Any] = {
            "among": self.cohort.label if isinstance(self.cohort, UserList) else "",
            "first": " and ".join(first),
            "partial": dataset.partial,
        }
        return Tested(
            users=len(users),
            eligible=eligible,
            total=dataset.n_users,
            min_events=min_events,
            **{name: value for name, value in particulars.items() if value},
        )

    def notes(self, asked: int) -> list[str]:
        """Write notes on the users who were asked for and could not take part."""
        dataset = self.dataset
        cohort = self.cohort
        able = len(self.order)
        if dataset.partial:
            return []
        if isinstance(cohort, UserList):
            eligible = set(dataset.user_ids(self.order))
            left = [user for user in cohort.users if user not in eligible]
            if not left:
                return []
            which = f"{len(left):,} of its ids, such as" if len(left) > 1 else "the id"
            return [
                f"Left out of {cohort.label}: {which} '{left[0]}', for being unknown or having "
                f"fewer than {self.min_events} events."
            ]
        if able >= asked:
            return []
        more = cohort == "qualified" and able < np.count_nonzero(dataset.train_counts)
        hint = " The cohort 'everyone' lets each metric use all whom it can." if more else ""
        return [f"{asked:,} users were asked for; only {able:,} could take part.{hint}"]


def draw_cohort(
    dataset: Dataset,
    users: int,
    seed: int = 0,
    *,
    min_train: int = 1,
    first: Collection[str] = (),
) -> list[str]:
    """Draw up to `users` ids outside a run: those in `first`, then by the rule `longest`."""
    return Population.of(dataset, "longest", seed, min_train=min_train).draw(users, first)


def partner(dataset: Dataset, user: str, seed: int = 0) -> str:
    """Name the user whose profile `swapped` gives this one.

    That is the user who is drawn just before. The first user gets the second.
    """
    order = Population.of(dataset, "longest", seed).order
    if len(order) < 2:
        raise Unavailable("Swapping profiles takes two users with at least two events each.")
    place = int((order == dataset.user_position(user)).argmax())
    return dataset.user_ids([order[abs(place - 1)]])[0]


def _mask(dataset: Dataset, users: Iterable[str]) -> np.ndarray:
    marked = np.zeros(dataset.n_users, bool)
    marked[[dataset.user_position(user) for user in users if user in dataset]] = True
    return marked


def _sizes_met(dataset: Dataset, positions: np.ndarray) -> np.ndarray:
    """For how many of the usual numbers of picks each user has enough held-out events."""
    return np.searchsorted(PICKS, dataset.held_out_counts[positions], side="right").astype(np.int8)


def _nobody(dataset: Dataset, cohort: Rule | UserList, min_train: int) -> str:
    wanted = "two events" if min_train == 1 else f"{min_train} training events"
    if not isinstance(cohort, UserList):
        return f"No user of '{dataset.name}' has the {wanted} that this needs."
    if any(user in dataset for user in cohort.users):
        return f"No user in {cohort.label} has the {wanted} that this needs."
    return (
        f"No id in {cohort.label}, such as '{cohort.users[0]}', is a user of '{dataset.name}', "
        f"whose ids are like '{dataset.user_ids([0])[0]}'."
    )
