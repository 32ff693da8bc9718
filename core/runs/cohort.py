"""Which users a run is about: how they are drawn, and how a result says who they were."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ..datasets import Dataset, read_list
from ..domain import Result, TraitscopeError, Unavailable, choose, rng_for
from ..tasks import Setting
from ..tasks.settings import PICKS, qualifies
from ..tasks.shortfalls import events_needed

# `longest` takes those with 21 events first, then 11, then 2, whatever the run asks of them.
Rule = Literal["qualified", "everyone", "longest"]
RULES: tuple[Rule, ...] = get_args(Rule)
_HEADINGS = ("user", "user_id", "userid", "id")


class UserList(BaseModel):
    """Users named by id. Results call them by the `label`, and commands by the `file`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    users: tuple[str, ...] = Field(min_length=1)
    label: str = "the list"
    file: str = ""

    @classmethod
    def read(cls, path: str | Path) -> "UserList":
        """One id a line, or a table's `user` column."""
        if not (users := dict.fromkeys(read_list(path, _HEADINGS))):
            raise TraitscopeError(f"{path} holds no user ids. Write one on each line.")
        return cls(users=tuple(users), label=Path(path).name, file=str(path))

    def __str__(self) -> str:
        return self.file or self.label


def read_cohort(given: str) -> Rule | UserList:
    """What a command's `--cohort` names: a rule, or a file of ids."""
    if given in RULES:
        return given
    if not Path(given).exists():
        raise TraitscopeError(f"The cohort '{given}' is not qualified, everyone or a file of ids.")
    return UserList.read(given)


def _checked(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return UserList(users=tuple(map(str, given)))
    return choose("cohort", given, RULES) if isinstance(given, str) else given


# A spec's field. It takes a rule, a `UserList`, or plain ids.
Cohort = Annotated[Rule | UserList, BeforeValidator(_checked)]


def users_for_list(fields: Any) -> Any:
    """For a spec's validator: a list of ids is tested whole, unless `users` asks for fewer."""
    if not isinstance(fields, dict) or "users" in fields:
        return fields
    cohort = _checked(fields.get("cohort"))
    return fields | {"users": len(cohort.users)} if isinstance(cohort, UserList) else fields


class Tested(Result):
    """`users` were tested, of the `eligible` who have `min_events`, of the dataset's `total`.

    `among` names the list that the eligible are in, and `first` the sets whose users were drawn
    before others. A `partial` dataset holds only the users of a run file.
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
        """Such as "Tested on 200 of the 935 users (4%) with 21 or more events."."""
        if self.total == 1 and not self.partial:
            return "Tested on one person."
        share = self.eligible / self.total
        percent = f"{min(share, 0.99):.0%}" if share >= 0.005 else "under 1%"
        pool = f"{self.eligible:,} user{'' if self.eligible == 1 else 's'}"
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
    """Those whom a cohort is drawn from, as positions in the order of the draw."""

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
    ) -> "Population":
        """A setting that nobody qualifies for rules nobody out: the others can still be run."""
        able, min_events = dataset.train_counts >= min_train, -(-5 * min_train // 4)
        if isinstance(cohort, UserList):
            able = able & _marked(dataset, cohort.users)
        elif cohort == "qualified":
            for setting in settings:
                if (fewer := able & qualifies(dataset, setting)).any():
                    able, min_events = fewer, max(min_events, events_needed(setting))
        if not able.any():
            raise Unavailable(_nobody(dataset, cohort, min_train))
        shuffled = rng_for(seed, "cohort").permutation(dataset.n_users)
        order = shuffled[able[shuffled]]
        if cohort == "longest":
            order = order[np.argsort(-_sizes_met(dataset, order), kind="stable")]
        return cls(dataset, cohort, order, min_events)

    def draw(self, users: int, first: Collection[str] = ()) -> list[str]:
        """Up to `users` ids, those in `first` before all others.

        A smaller draw is the start of a larger one, so their runs share profiles.
        """
        order = self.order
        if first:
            order = order[np.argsort(~_marked(self.dataset, first)[order], kind="stable")]
        return self.dataset.user_ids(order[:users])

    def tested(self, users: Collection[str], first: Sequence[str] = ()) -> Tested:
        """What a result on these users says of them. `first` names the sets drawn first."""
        dataset, eligible, min_events = self.dataset, len(self.order), self.min_events
        if self.cohort == "longest" and users:
            met = _sizes_met(dataset, self.order)
            least = met[_marked(dataset, users)[self.order]].min(initial=len(PICKS))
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
        """Who was wanted, and could not take part."""
        dataset, cohort, able = self.dataset, self.cohort, len(self.order)
        if dataset.partial:
            return []
        if isinstance(cohort, UserList):
            eligible = set(dataset.user_ids(self.order))
            if not (left := [user for user in cohort.users if user not in eligible]):
                return []
            which = f"{len(left):,} of its ids, such as" if left[1:] else "the id"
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
    """Up to `users` ids: those in `first`, those who qualify for every setting, then the rest."""
    return Population.of(dataset, "longest", seed, min_train=min_train).draw(users, first)


def partner(dataset: Dataset, user: str, seed: int = 0) -> str:
    """Whose profile `swapped` gives the user: the one drawn before them; for the first, after."""
    order = Population.of(dataset, "longest", seed).order
    if len(order) < 2:
        raise Unavailable("Swapping profiles takes two users with at least two events each.")
    place = int((order == dataset.user_position(user)).argmax())
    return dataset.user_ids([order[abs(place - 1)]])[0]


def _marked(dataset: Dataset, users: Iterable[str]) -> np.ndarray:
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
