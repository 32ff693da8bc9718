"""A user in one sentence."""

from core.domain import History, Profile, user_name
from core.domain.wording import listed
from core.experiments.segments.naming import favourites
from core.reading import TraitReader
from core.reading.vocabulary import short_title

_RECENT = 3


def portrait(history: History, profile: Profile | None, reader: TraitReader, segment: str) -> str:
    """Describe what a user likes, their segment, and their latest training items."""
    choose = _own_favourites if reader.catalogue.one_person else favourites
    likes = choose(profile, reader) if profile else []
    facts = []
    if likes:
        facts.append(f"goes for {listed(likes)}")
    if segment:
        facts.append(segment)
    recent = history.train[-_RECENT:] or history.held_out
    titles = [f"“{short_title(event.item.label, 48)}”" for event in reversed(recent)]
    name = user_name(history.user, capital=True)
    if not facts:
        return f"{name} recently chose {listed(titles)}."
    return f"{name} {', and '.join(facts)}. They recently chose {listed(titles)}."


def _own_favourites(profile: Profile, reader: TraitReader) -> list[str]:
    """Name the top three tastes in a one-person dataset, except those rated low."""
    tastes = [taste for trait in profile.traits for taste in reader.read(trait.text).tastes]
    liked = [taste for taste in tastes if taste.liking >= 0 and not taste.subject.example]
    liked.sort(key=lambda taste: -taste.affinity - taste.liking)
    return list(dict.fromkeys(taste.subject.label for taste in liked))[:3]
