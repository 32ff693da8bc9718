"""What an audit finds, for one user and for the cohort."""

from pydantic import Field

from ...domain import Result
from ...domain.wording import count, with_interval
from ...runs.cohort import Tested
from .checks import CHECKS
from .checks.protocol import TraitFlag


class Judgement(Result):
    """The judge's calls on one profile. If its replies were of no use, `unusable` says why."""

    calls: tuple[str, ...]
    unusable: str = ""


class CheckedTrait(Result):
    """A trait with the flags that the checks raised. `trait` is its id in the profile.

    `influence` is how far negating it moves decisions (0 to 1), or None where no task tested it.
    If it could not be checked against the user's events, `unchecked` says why.
    """

    trait: str
    text: str
    influence: float | None
    flags: list[TraitFlag]
    unchecked: str = ""

    @property
    def checks(self) -> list[str]:
        """The names of the checks that flagged it, each once."""
        return list(dict.fromkeys(flag.check for flag in self.flags))

    def has(self, check: str) -> bool:
        """Tell whether the check with this name flagged it."""
        return check in self.checks

    @property
    def serious_flags(self) -> list[TraitFlag]:
        """The flags which mean that it may be wrong, rather than weak."""
        return [flag for flag in self.flags if CHECKS[flag.check].serious]


class AuditUnit(Result):
    """One user's checked profile.

    `profiles` and `policies` are the ids of what it stored, and `invalid` counts unusable replies.
    If the model's replies (`calls`) gave no profile, `unbuilt` says why.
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
    """A checked trait with its user, and its flags worst first. In JSON, the user comes first."""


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
        if self.users > 1:
            return with_interval(self.mean, self.low, self.high, ".1%")
        return f"{self.mean:.1%}"


class ThemeRow(Result):
    """A group of traits that say the same, each as (user, trait id).

    `influence` is their mean, and `margin` is half the width of its 95% interval.
    """

    label: str
    users: int
    influence: float
    margin: float
    members: list[tuple[str, str]]


class AuditSummary(Result):
    """An audit's findings for the whole cohort.

    `traits` has every trait, worst first, and `skipped` names the checks that could not be made.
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
        """The traits that have a flag, worst first."""
        return [trait for trait in self.traits if trait.flags]

    @property
    def unchecked(self) -> list[CohortTrait]:
        """The traits that have no flag, but did not pass either."""
        return [trait for trait in self.traits if trait.unchecked and not trait.flags]

    @property
    def notes(self) -> list[str]:
        """What the audit could not check, and how far its judge helped."""
        notes = [
            f"“{CHECKS[name].label}” was not checked: it needs {CHECKS[name].needs}."
            for name in self.skipped
        ]
        invalid = max((row.invalid for row in self.results), default=0) - len(self._unjudged)
        if invalid > 0:
            replies = count(invalid, "unusable reply was", "unusable replies were")
            notes.append(f"{replies} left out of the checks.")
        unchecked = [trait for trait in self.traits if trait.unchecked]
        if flagged := sum(bool(trait.flags) for trait in unchecked):
            notes.append(
                f"{flagged:,} of the flagged traits could not be checked against events either."
            )
        if self.judge:
            notes += self._judge_notes()
        elif unchecked:
            notes.append("An audit with a language model as its judge can check more of them.")
        return notes

    @property
    def _unjudged(self) -> list[str]:
        """The users on whose profiles the judge gave no usable reply."""
        return [user for user, judgement in self.judgements.items() if judgement.unusable]

    def _judge_notes(self) -> list[str]:
        unjudged = self._unjudged
        read = len(self.judgements) - len(unjudged)
        note = f"The judge, {self.judge}, read {read:,} of the {len(self.users):,} profiles."
        if read:
            note += " Its verdicts are a model's, and can be mistaken."
        if not unjudged:
            return [note]
        example = f"user {unjudged[0]}: {self.judgements[unjudged[0]].unusable}"
        failures = (
            f"Its replies on {len(unjudged):,} were unusable, so only the free checks cover them "
            f"({example})."
        )
        return [note, failures]

    def search(self, query: str) -> list[CohortTrait]:
        """Find the traits of the theme with this label, or else those with all of these words.

        The most influential come first.
        """
        if theme := next((theme for theme in self.themes if theme.label == query), None):
            members = set(theme.members)
            found = [trait for trait in self.traits if (trait.user, trait.trait) in members]
        else:
            words = query.casefold().split()
            found = [t for t in self.traits if all(word in t.text.casefold() for word in words)]
        return sorted(found, key=lambda trait: -(trait.influence or 0))
