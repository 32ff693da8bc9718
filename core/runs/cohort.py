"""Which users a run is about: how they are drawn, and how a result says who they were."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from ..datasets.split import Split
from ..domain import Result, TraitscopeError, Unavailable, choose
from ..domain.wording import count
from ..tasks import Setting
from ..tasks.settings import PICKS, events_needed, qualifies

if TYPE_CHECKING:
    from ..datasets import Dataset, ReadOptions

# Whom a cohort is drawn from. `qualified` users have enough events for every setting of the run.
# `longest` takes users with 21 events first, then 11, then 2, whatever the run asks of them.
Rule = Literal["qualified", "everyone", "longest"]
RULES: tuple[Rule, ...] = get_args(Rule)
# Those who were `active` since a date, or whose first event was since then and so are `new`.
_PERIOD = r"^(active|new):(.*)$"
Period = Annotated[str, StringConstraints(pattern=_PERIOD)]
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
) -> Rule | Period | UserList:
    """Read a command's `--cohort`, which is a rule, a period or a file of ids."""
    if given in RULES or _period(given):
        return given
    if not Path(given).exists():
        raise TraitscopeError(
            f"The cohort '{given}' is not qualified, everyone, active:DATE, new:DATE or a file of "
            "ids."
        )
    return UserList.read(given, options, several=several)


def _checked(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return UserList(users=tuple(map(str, given)))
    if isinstance(given, str) and not _period(given):
        return choose("cohort", given, RULES)
    return given


def _period(cohort: object) -> tuple[str, date] | None:
    """Read a cohort such as `active:2024-01-31`. Any other kind gives None."""
    found = re.match(_PERIOD, cohort) if isinstance(cohort, str) else None
    if not found:
        return None
    try:
        return found[1], date.fromisoformat(found[2])
    except ValueError:
        raise TraitscopeError(f"Write the cohort '{cohort}' as {found[1]}:2024-01-31.") from None


# A spec's field. It takes a rule, a period, a `UserList`, or plain ids.
Cohort = Annotated[Rule | Period | UserList, BeforeValidator(_checked)]


def users_for_list(fields: Any) -> Any:
    """Default a spec's `users` to the whole of its list of ids. It is a model validator."""
    if not isinstance(fields, dict) or "users" in fields:
        return fields
    cohort = _checked(fields.get("cohort"))
    return fields | {"users": len(cohort.users)} if isinstance(cohort, UserList) else fields


class Tested(Result):
    """Who a result is about: `users` out of the `eligible`, out of the dataset's `total`.

    The eligible have at least `min_events` events and, if `among` names a list of ids, are in it.
    `period` says since when they were active or new. `first` names the profile sets or files whose
    users were drawn before others. A `partial` dataset holds only the users of an imported run.

    Unless the `split` is by user, the eligible have `min_held_out` held-out events instead, and
    `newcomers` could not be tested because all their events are held out.
    """

    users: int
    eligible: int
    total: int
    min_events: int
    among: str = ""
    first: str = ""
    partial: bool = False
    period: str = ""
    split: Split = Split()
    min_held_out: int = 0
    newcomers: int = 0

    @property
    def sentence(self) -> str:
        """The same in words: "Tested on 200 of the 935 users with 21 or more events"."""
        if self.total == 1 and not self.partial:
            return "Tested on one person."
        pool = count(self.eligible, "user")
        whole = ""
        if self.partial:
            pool += " of a run file"
        elif self.eligible < self.total and not self.among:
            whole = f" (of {self.total:,} in all)"
        among = f" in {self.among}" if self.among else ""
        first = f", starting with those in {self.first}" if self.first else ""
        period = f" who were {self.period}" if self.period else ""
        pool += f" with {self._needed}{among}{period}"
        said = f"Tested on {self.users:,} of the {pool}{whole}{first}."
        if self.newcomers:
            said += f" It leaves out {count(self.newcomers, 'user')} with no training event."
        return said

    @property
    def _needed(self) -> str:
        if self.split.rule == "user":
            return f"{self.min_events} or more events"
        if not self.min_held_out:
            return "training events"
        return f"training events and {self.min_held_out} or more kept for testing"


@dataclass(frozen=True)
class Population:
    """The users whom a cohort is drawn from. `order` has their positions, in drawing order."""

    dataset: Dataset
    cohort: Rule | Period | UserList
    order: np.ndarray
    min_events: int
    min_held_out: int

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        cohort: Rule | Period | UserList,
        seed: int = 0,
        settings: Iterable[Setting] = (),
        min_train: int = 1,
    ) -> Population:
        """Find and shuffle the users who may be drawn: those with `min_train` training events.

        The order is by a hash of the seed and each id, so a new user displaces at most one other.

        The cohort `qualified` must also qualify for all the `settings`. A setting that nobody
        qualifies for is ignored, so that the others can still be run.
        """
        able = dataset.train_counts >= min_train
        min_events = math.ceil(min_train * 5 / 4)  # the first 80% of a history is for training
        settings = list(settings)
        min_held_out = 0
        if settings and dataset.testable.any():
            able = able & dataset.testable
            min_held_out = 1
        if isinstance(cohort, UserList):
            able = able & _mask(dataset, cohort.users)
        elif period := _period(cohort):
            able = able & _in_period(dataset, *period)
        elif cohort == "qualified":
            for setting in settings:
                qualified = able & qualifies(dataset, setting)
                if qualified.any():
                    able = qualified
                    min_events = max(min_events, events_needed(setting))
                    min_held_out = max(min_held_out, setting.picks)
        if not able.any():
            raise Unavailable(_nobody(dataset, cohort, min_train))
        shuffled = dataset.shuffled_users(seed)
        order = shuffled[able[shuffled]]
        if cohort == "longest":
            order = order[np.argsort(-_sizes_met(dataset, order), kind="stable")]
        return cls(dataset, cohort, order, min_events, min_held_out)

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
        min_held_out = self.min_held_out
        if self.cohort == "longest" and users:
            met = _sizes_met(dataset, self.order)
            least = met[_mask(dataset, users)[self.order]].min(initial=len(PICKS))
            eligible = int((met >= least).sum())
            if least:
                min_held_out = PICKS[least - 1]
                min_events = max(min_events, events_needed(Setting("discrimination", min_held_out)))
        particulars: dict[str, Any] = {
            "among": self.cohort.label if isinstance(self.cohort, UserList) else "",
            "first": " and ".join(first),
            "partial": dataset.partial,
            "period": " since ".join(map(str, _period(self.cohort) or ())),
        }
        if dataset.split.rule != "user":
            particulars["min_held_out"] = min_held_out
            particulars["newcomers"] = int(np.count_nonzero(dataset.train_counts == 0))
        return Tested(
            users=len(users),
            eligible=eligible,
            total=dataset.n_users,
            min_events=min_events,
            split=dataset.split,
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
                "too few events."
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


def _in_period(dataset: Dataset, kind: str, since: date) -> np.ndarray:
    """Mark the users whose last event, or for `new` whose first, is on or after a date."""
    if not dataset.has_times:
        raise Unavailable(f"'{dataset.name}' has no dates, so nobody is {kind} since one.")
    first, last = dataset.active_spans()
    start = datetime(since.year, since.month, since.day, tzinfo=UTC).timestamp()
    return np.asarray((first if kind == "new" else last) >= start)


def _sizes_met(dataset: Dataset, positions: np.ndarray) -> np.ndarray:
    """For how many of the usual numbers of picks each user has enough held-out events."""
    return np.searchsorted(PICKS, dataset.held_out_counts[positions], side="right").astype(np.int8)


def _nobody(dataset: Dataset, cohort: Rule | Period | UserList, min_train: int) -> str:
    wanted = "two events" if min_train == 1 else f"{min_train} training events"
    if period := _period(cohort):
        return f"No user of '{dataset.name}' is {period[0]} since {period[1]} and can be tested."
    if not isinstance(cohort, UserList):
        return f"No user of '{dataset.name}' has the {wanted} that this needs."
    if any(user in dataset for user in cohort.users):
        return f"No user in {cohort.label} has the {wanted} that this needs."
    return (
        f"No id in {cohort.label}, such as '{cohort.users[0]}', is a user of '{dataset.name}', "
        f"whose ids are like '{dataset.user_ids([0])[0]}'."
    )
