"""What an audit finds, for one user and for the cohort."""

from pydantic import Field

from ...domain import Result
from ...runs.cohort import Tested


class Flag(Result):
    """One check's objection to one trait. `items` are the ids of the events that show it.

    `judge` is the model whose verdict it is, and empty for a free check.
    """

    check: str
    reason: str
    items: tuple[str, ...] = ()
    judge: str = ""


class Judgement(Result):
    """The judge's calls on one profile, and why they were `unusable`, if they were."""

    calls: tuple[str, ...]
    unusable: str = ""


class CheckedTrait(Result):
    """`trait` is its id in the profile. `influence` is None where no task tested it.

    `unchecked` says why nothing could hold it against the user's events, if nothing could.
    """

    trait: str
    text: str
    influence: float | None
    flags: list[Flag]
    unchecked: str = ""

    @property
    def checks(self) -> list[str]:
        """Those that flagged it, each once."""
        return list(dict.fromkeys(flag.check for flag in self.flags))

    def has(self, check: str) -> bool:
        return check in self.checks


class AuditUnit(Result):
    """One user's checked profile or, in `unbuilt`, why the model's replies (`calls`) gave none.

    `profiles` and `policies` are the ids of what it stored. `invalid` counts unusable replies.
    """

    user: str
    profile: str = ""
    engine: str = ""
    profiles: tuple[str, ...] = ()
    policies: tuple[str, ...] = ()
    invalid: int
    traits: tuple[CheckedTrait, ...] = ()
    unbuilt: str | None = None
    calls: tuple[str, ...] = ()
    judgement: Judgement | None = None


class _Owner(Result):
    user: str
    profile: str


class CohortTrait(CheckedTrait, _Owner):
    """A checked trait with its flags heaviest first. In JSON, its owner's fields come first."""


class FlagRate(Result):
    """The share of traits that the check `metric` flagged, with a 95% interval over users.

    Of those `flagged`, the judge flagged `by_judge`, with the free check or alone.
    """

    engine: str
    method: str
    users: int
    invalid: int
    metric: str
    mean: float
    low: float
    high: float
    flagged: int
    by_judge: int = 0

    @property
    def text(self) -> str:
        """The share, with its interval unless it is one user's."""
        return f"{self.mean:.1%}" + f" ({self.low:.1%} to {self.high:.1%})" * (self.users > 1)


class ThemeRow(Result):
    """Traits that say the same, as (user, trait id), and their mean influence ± `margin` (95%)."""

    label: str
    users: int
    influence: float
    margin: float
    members: list[tuple[str, str]]


class AuditSummary(Result):
    """`traits` has every trait, worst first. `skipped` names the checks that could not be made.

    `judgements` are by user, and made by the model `judge`, if there was one.
    """

    verdict: str
    results: list[FlagRate]
    skipped: list[str]
    users: list[str]
    profile_engine: str
    unbuilt: dict[str, str]
    themes: list[ThemeRow]
    traits: list[CohortTrait]
    cohort: Tested | None = None
    judge: str = ""
    judgements: dict[str, Judgement] = Field(default_factory=dict)

    @property
    def flagged(self) -> list[CohortTrait]:
        return [trait for trait in self.traits if trait.flags]

    @property
    def unchecked(self) -> list[CohortTrait]:
        """The traits that have no flag, but did not pass either."""
        return [trait for trait in self.traits if trait.unchecked and not trait.flags]

    def search(self, query: str) -> list[CohortTrait]:
        """The traits of the theme so labelled, or else with those words, by influence."""
        if theme := next((theme for theme in self.themes if theme.label == query), None):
            members = set(theme.members)
            found = [trait for trait in self.traits if (trait.user, trait.trait) in members]
        else:
            words = query.casefold().split()
            found = [t for t in self.traits if all(word in t.text.casefold() for word in words)]
        return sorted(found, key=lambda trait: -(trait.influence or 0))
