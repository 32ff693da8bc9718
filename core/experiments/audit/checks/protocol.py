"""What a check is, and what it is given to go on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from ....datasets import Dataset
from ....domain import Event, Policy, Profile, Trait
from ..claims import ClaimReader
from ..results import Flag
from ..themes import Theme

_SERIOUS = 50
_ITEMS_KEPT = 12


@dataclass(frozen=True)
class Evidence:
    """What one profile's traits are held against. Of the user's events, only training ones.

    `rebuilt` is the same profile under other seeds. `rewritten` has the ids of the traits that a
    reviewer worded, behind which stands no pass or seed.
    """

    profile: Profile
    dataset: Dataset
    reader: ClaimReader
    policies: Sequence[Policy] = ()
    rebuilt: Sequence[Profile] = ()
    rewritten: Collection[str] = ()

    @cached_property
    def train(self) -> Sequence[Event]:
        return self.dataset.history(self.profile.user).train

    @cached_property
    def window(self) -> Sequence[Event]:
        """The events that the profile was built from."""
        return [e for e in self.train if e.item.id in self.profile.window] or self.train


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
        return True

    def in_profile(self, trait: Trait, evidence: Evidence) -> Flag | None:
        return None

    def in_cohort(self, themes: Sequence[Theme], profiles: int) -> dict[int, Flag]:
        """Flags by the trait's position in the cohort, as `Theme.members` gives it."""
        return {}

    def flag(self, reason: str, items: Sequence[str] = ()) -> Flag:
        flag = Flag(check=self.name, reason=reason)
        return flag.model_copy(update={"items": tuple(items[-_ITEMS_KEPT:])}) if items else flag
