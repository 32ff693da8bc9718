"""What a check is, the evidence that it is given, and the flag that it raises."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from ....datasets import Dataset
from ....domain import Event, Policy, Profile, Result, Trait
from ..claims import ClaimReader
from ..themes import Theme

_SERIOUS = 50
_ITEMS_KEPT = 12


class TraitFlag(Result):
    """One check's objection to one trait. `items` are the ids of the events that show it.

    `judge` is the model whose verdict it is, and empty for a free check.
    """

    check: str
    reason: str
    items: tuple[str, ...] = ()
    judge: str = ""


@dataclass(frozen=True)
class Evidence:
    """All that one profile's traits are checked against. It includes no held-out event.

    `rebuilt` is the same profile under other seeds. `rewritten` has the ids of the traits that a
    reviewer wrote, which no extraction pass or seed can be expected to produce.
    """

    profile: Profile
    dataset: Dataset
    reader: ClaimReader
    policies: Sequence[Policy] = ()
    rebuilt: Sequence[Profile] = ()
    rewritten: Collection[str] = ()

    @cached_property
    def train(self) -> Sequence[Event]:
        """All of the user's training events."""
        return self.dataset.history(self.profile.user).train

    @cached_property
    def window(self) -> Sequence[Event]:
        """The latest events that the profile was built from."""
        return [e for e in self.train if e.item.id in self.profile.window] or self.train

    @cached_property
    def standouts(self) -> Sequence[Event]:
        """The earlier events that it was also built from."""
        return [event for event in self.train if event.item.id in self.profile.standouts]


@dataclass(frozen=True, slots=True)
class Scope:
    """How many profiles an audit covers, and how many passes and other seeds each has."""

    profiles: int
    passes: int
    seeds: int


class Check(Protocol):
    """One kind of fault. A check subclasses this, and defines `in_profile` or `in_cohort`.

    `name` is stored, and `label` and `about` are shown. `weight` orders the queue. A check that
    does not always apply defines `applies`, and says in `needs` what it takes.
    """

    name: str
    label: str
    about: str
    weight: int
    needs: str = ""

    @property
    def serious(self) -> bool:
        """Whether a flagged trait may be wrong, rather than weak."""
        return self.weight >= _SERIOUS

    def applies(self, scope: Scope) -> bool:
        """Tell whether an audit of this scope can make the check."""
        return True

    def in_profile(self, trait: Trait, evidence: Evidence) -> TraitFlag | None:
        """Check one trait against its own user's evidence."""
        return None

    def in_cohort(self, themes: Sequence[Theme], profiles: int) -> dict[int, TraitFlag]:
        """Check the cohort's traits together. Flags go by position, as in `Theme.members`."""
        return {}

    def flag(self, reason: str, items: Sequence[str] = ()) -> TraitFlag:
        """Raise this check's flag, with the last few of the items that show the fault."""
        flag = TraitFlag(check=self.name, reason=reason)
        return flag.model_copy(update={"items": tuple(items[-_ITEMS_KEPT:])}) if items else flag
