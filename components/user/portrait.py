"""A user in one sentence."""

from collections.abc import Sequence

from core.domain import History, Profile, user_name
from core.experiments.segments.naming import favourites
from core.reading import TraitReader
from core.reading.vocabulary import short_title

_RECENT = 3


def portrait(history: History, profile: Profile | None, reader: TraitReader, segment: str) -> str:
    """What they like, their segment, and their latest items before the held-out part."""
    choose = _own_favourites if reader.catalogue.one_person else favourites
    likes = choose(profile, reader) if profile else []
    facts = [f"goes for {_listed(likes)}"] if likes else []
    facts += [segment] if segment else []
    items = [event.item for event in history.train[-_RECENT:] or history.held_out][::-1]
    lately = f"recently chose {_listed([f'“{short_title(item.label, 48)}”' for item in items])}."
    if not facts:
        return f"{user_name(history.user, capital=True)} {lately}"
    return f"{user_name(history.user, capital=True)} {', and '.join(facts)}. They {lately}"


def _own_favourites(profile: Profile, reader: TraitReader) -> list[str]:
    """What one person chooses most or rates best, short of what they rate low."""
    tastes = [taste for trait in profile.traits for taste in reader.read(trait.text).tastes]
    liked = [taste for taste in tastes if taste.liking >= 0 and not taste.subject.example]
    liked.sort(key=lambda taste: -taste.affinity - taste.liking)
    return list(dict.fromkeys(taste.subject.label for taste in liked))[:3]


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))
