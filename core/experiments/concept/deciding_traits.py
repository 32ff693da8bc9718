"""Which tastes decide whether an agent chooses the new item."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from ...agents.explaining.shapley import standing
from ...agents.what_if import Redecider
from ...domain import Item, rng_for
from ...reading import TraitReader
from ...stats.intervals import mean_of
from .results import TasteEffect
from .rivals import SHELF

_KEPT = 10


def taste_effects(again: Redecider, item: Item, reader: TraitReader) -> dict[str, float]:
    """Switch a user's traits off one by one, and note how many places the item loses each time.

    Each user has one random order, so the mean over users estimates the Shapley value.
    """
    question = again.question
    own = again.persona.traits
    traits = [own[n] for n in rng_for("orders", question.key).permutation(len(own))]
    ids = [trait.id for trait in traits]
    made = again.decide([(dict.fromkeys(ids[:off]), "") for off in range(len(ids) + 1)])
    places = [float(standing(question, one)[question.candidates.index(item)]) for one in made]
    effects: dict[str, float] = defaultdict(float)
    for trait, (before, after) in zip(traits, pairwise(places), strict=True):
        if not math.isnan(before - after):
            effects[_taste(trait.text, item, reader)] += before - after
    return dict(effects)


def strongest(item: str, users: Sequence[dict[str, float]]) -> list[TasteEffect]:
    """List the tastes that move the item furthest over all these users, the helpful ones first."""
    places = defaultdict(list)
    for effects in users:
        for taste, moved in effects.items():
            places[taste].append(moved)
    shared = [taste for taste, moves in places.items() if len(moves) > 1] or list(places)
    rows = []
    for taste in sorted(shared, key=lambda taste: (-abs(sum(places[taste])), taste))[:_KEPT]:
        mean = mean_of(places[taste])
        low = high = None
        if mean.users > 1 and mean.error:
            low, high = (max(1.0 - SHELF, min(SHELF - 1.0, end)) for end in mean.interval)
        if mean.value:
            rows.append(
                TasteEffect(
                    item=item, taste=taste, places=mean.value, low=low, high=high, users=mean.users
                )
            )
    return sorted(rows, key=lambda row: -row.places * row.users)


def _taste(text: str, item: Item, reader: TraitReader) -> str:
    """What the trait says that bears most on the item, in words that other users' traits share."""
    tastes = reader.read(text).tastes
    if not tastes:
        return text
    matches = {taste: reader.matcher.match(taste.subject, [item])[0] for taste in tastes}
    taste = max(tastes, key=lambda taste: abs(taste.affinity) * (matches[taste] + 0.01))
    subject = taste.subject
    about = subject.label
    if subject.example:
        named = " ".join(subject.categories)
        about = f"particular {named} titles" if named else "particular titles"
    return f"{'Dislikes' if taste.affinity < 0 else 'Likes'} {about}"
