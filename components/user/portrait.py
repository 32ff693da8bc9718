"""A user in one sentence."""

from collections.abc import Sequence

from core.domain import History, Profile
from core.experiments.segments.naming import favourites
from core.reading import TraitReader
from core.reading.vocabulary import short_title

_RECENT = 3


def portrait(history: History, profile: Profile | None, reader: TraitReader, segment: str) -> str:
    """What they like, their segment, and their latest items before the held-out part."""
    likes = favourites(profile, reader) if profile else []
    facts = [f"goes for {_listed(likes)}"] if likes else []
    facts += [segment] if segment else []
    items = [event.item for event in history.train[-_RECENT:] or history.held_out][::-1]
    lately = f"recently chose {_listed([f'“{short_title(item.label, 48)}”' for item in items])}."
    if not facts:
        return f"User {history.user} {lately}"
    return f"User {history.user} {', and '.join(facts)}. They {lately}"


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))
