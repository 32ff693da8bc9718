"""Which titles a profile says that the person loved, and which let them down."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...domain import Event
from ...reading import TraitReader
from ...reading.liking import ratings_of
from ...reading.opinions import Opinion, form_for
from . import tuning


@dataclass(frozen=True, slots=True)
class HeldOpinion:
    """An opinion, with the ids of the items that it names."""

    opinion: Opinion
    evidence: tuple[str, ...]


@lru_cache(maxsize=16)  # every pass over one window finds the same
def find_opinions(window: tuple[Event, ...], reader: TraitReader) -> list[HeldOpinion]:
    """Choose the best- and worst-rated titles that together say most about the person's taste."""
    catalogue = reader.catalogue
    rated = [event for event in window if event.rating is not None and event.item.title]
    if not (catalogue.scale and rated) or catalogue.one_person:
        return []
    knowledge = reader.matcher.knowledge
    names = [knowledge.name(event.item) for event in rated]
    ratings = ratings_of(rated, np.array([knowledge.liking(e.item) for e in rated]), catalogue)
    # A title is quoted once, and only if it means no other item.
    quotable = [bool(name) and name not in names[n + 1 :] for n, name in enumerate(names)]
    sides = ratings.sides() * quotable
    chosen = ratings.telling(sides, tuning.TITLES_PER_OPINION, tuning.TITLES_PER_OPINION)
    opinions = []
    for side in (1, -1):
        own = [n for n in chosen if sides[n] == side]
        own.sort(key=lambda n: (-side * ratings.own[n], -n))  # the strongest, then the latest
        if own:
            opinion = Opinion(side > 0, tuple(names[n] for n in own), form_for(catalogue.scale))
            opinions.append(HeldOpinion(opinion, tuple(rated[n].item.id for n in own)))
    return opinions
