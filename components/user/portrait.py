"""A user in one sentence."""

from core.domain import History, Profile, user_name
from core.domain.wording import listed
from core.experiments.segments.naming import favourites
from core.reading import TraitReader
from core.reading.opinions import read_opinion
from core.reading.vocabulary import short_title

_RECENT = 3


def portrait(history: History, profile: Profile | None, reader: TraitReader, segment: str) -> str:
    """Describe what a user goes for, their segment, and what they loved or else chose lately."""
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
    did = _opinions(profile) or f"recently chose {listed(titles)}"
    if not facts:
        return f"{name} {did}."
    return f"{name} {', and '.join(facts)}. They {did}."


def _opinions(profile: Profile | None) -> str:
    """Say what the profile names as loved and as a let-down, to follow "They"."""
    said = []
    for trait in profile.traits if profile else ():
        if (opinion := read_opinion(trait.text)) and opinion.form == "rating":
            verb = "loved" if opinion.liked else "disliked"
            said.append(f"{verb} {listed(f'“{title}”' for title in opinion.titles[:2])}")
    return ", and ".join(said)


def _own_favourites(profile: Profile, reader: TraitReader) -> list[str]:
    """Name the top three tastes in a one-person dataset, except those rated low."""
    tastes = [taste for trait in profile.traits for taste in reader.read(trait.text).tastes]
    liked = [taste for taste in tastes if taste.liking >= 0 and not taste.subject.example]
    liked.sort(key=lambda taste: -taste.affinity - taste.liking)
    return list(dict.fromkeys(taste.subject.label for taste in liked))[:3]
