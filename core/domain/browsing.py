"""What a browsing agent makes of a page, and what it remembers."""

from dataclasses import dataclass, field

from .items import Item


@dataclass(frozen=True, slots=True)
class Reaction:
    """An agent's answer to one page: its `picks`, if any, their `ratings`, and `why`.

    `score` is for the session so far, from 0 to 1, and `mood` says why it `stays` or leaves. An
    agent that counts also gives each item's `appeal`, and how well this page alone `pleased` it.
    An unusable reply has its reason in `invalid` and no answer.
    """

    picks: tuple[str, ...] = ()
    ratings: dict[str, float] = field(default_factory=dict)
    why: str = ""
    score: float = 0.0
    stays: bool = False
    mood: str = ""
    appeal: dict[str, float] = field(default_factory=dict)
    pleased: float = 0.0
    invalid: str = ""
    calls: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Page:
    items: tuple[Item, ...]
    reaction: Reaction

    @property
    def picked(self) -> list[Item]:
        return [item for item in self.items if item.id in self.reaction.picks]


@dataclass(frozen=True, slots=True)
class Memory:
    """This session's `pages` so far, and the `earlier` sessions with the same recommender."""

    pages: tuple[Page, ...] = ()
    earlier: tuple[tuple[Page, ...], ...] = ()

    @property
    def notes(self) -> list[str]:
        """A short note on each earlier session."""
        return [
            f"Picked {sum(len(page.picked) for page in pages)} of "
            f"{sum(len(page.items) for page in pages)} items, and scored the visit "
            f"{10 * pages[-1].reaction.score:.1f} out of 10. {pages[-1].reaction.mood}"
            for pages in self.earlier
        ]
