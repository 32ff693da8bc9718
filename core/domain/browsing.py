"""The types of a browsing session: pages of items, an agent's reactions and its memory."""

from dataclasses import dataclass, field

from .items import Item


@dataclass(frozen=True, slots=True)
class Reaction:
    """An agent's response to one page: the items it `picks`, their `ratings`, and `why`.

    `score` is its satisfaction with the session so far, from 0 to 1, and `mood` says why it `stays`
    or leaves. The embedded engine also gives each item's `appeal`, and how much this page alone
    `pleased` the agent. An unusable reply has its reason in `invalid` and no answer.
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
    """One page of recommended items, with the agent's reaction to it."""

    items: tuple[Item, ...]
    reaction: Reaction

    @property
    def picked(self) -> list[Item]:
        """The items that the agent picked, in the page's order."""
        return [item for item in self.items if item.id in self.reaction.picks]


@dataclass(frozen=True, slots=True)
class Memory:
    """What an agent remembers: this session's `pages`, and `earlier` sessions' pages."""

    pages: tuple[Page, ...] = ()
    earlier: tuple[tuple[Page, ...], ...] = ()

    @property
    def notes(self) -> list[str]:
        """A short note on each earlier session."""
        return [_session_note(pages) for pages in self.earlier]


def _session_note(pages: tuple[Page, ...]) -> str:
    picked = sum(len(page.picked) for page in pages)
    shown = sum(len(page.items) for page in pages)
    last = pages[-1].reaction
    return (
        f"Picked {picked} of {shown} items, and scored the visit "
        f"{10 * last.score:.1f} out of 10. {last.mood}"
    )
