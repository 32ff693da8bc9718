"""Questions with no right answer: candidates of one's own choosing, and the whole catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...datasets import Dataset
from ...domain import Instance, Item, Persona, TraitscopeError, digest
from ...engines import ScoringEngine
from ...profiles import ProfileSettings
from ...tasks import TASKS, require_task, visible_fields

MOST_CANDIDATES = 20
WISH_LIST_POOL = 1_000  # the most chosen items, from which a wish list is drawn
_WISHES = 10


def own_task(dataset: Dataset, task: str | None, candidates: int) -> str:
    """Name the task for one's own candidates. They are ranked, unless they are to be rated."""
    alone = candidates == 1 and dataset.scale
    return "rating" if task == "rating" or alone else "ranking"


def own_instance(
    dataset: Dataset, user: str, items: Sequence[Item], task: str | None, settings: ProfileSettings
) -> Instance:
    """Put these items to a user's agent, showing as much of them as a test would."""
    items = list(dict.fromkeys(items))
    task = own_task(dataset, task, len(items))
    if task == "rating":
        require_task(dataset, task)
    elif len(items) < 2:
        raise TraitscopeError("This data has no ratings, so give at least two items to rank.")
    if len(items) > MOST_CANDIDATES:
        raise TraitscopeError(f"Give at most {MOST_CANDIDATES} items, and not {len(items)}.")
    fields = visible_fields(dataset, task, settings.fields, settings.hide_titles)
    shown = [item.showing(fields) for item in items]
    question = TASKS[task].question(shown, digest(settings.seed, user), scale=dataset.scale)
    return Instance(user, 0, question, positives=())


def search_items(dataset: Dataset, text: str, limit: int) -> list[Item]:
    """Find items by their id or a part of their title, with the most chosen first."""
    found = dataset.items_named(text.strip()).astype(np.int64)
    order = np.argsort(-dataset.popularity[found], kind="stable")
    return dataset.items_at(found[order[:limit]])


@dataclass(frozen=True)
class WishList:
    """The unseen items that an agent wants most and least, each with the strongest case first."""

    most: list[Item]
    least: list[Item]


def wish_list(
    engine: ScoringEngine, dataset: Dataset, user: str, persona: Persona, settings: ProfileSettings
) -> WishList:
    """Score the most chosen items that are not among the user's training events.

    Items that the profile says nothing about all score alike, and are in neither list.
    """
    pool = dataset.items_at(np.argsort(-dataset.popularity, kind="stable")[:WISH_LIST_POOL])
    fields = visible_fields(dataset, "ranking", settings.fields, settings.hide_titles)
    # The question is the same for every user, so the engine matches its items only once.
    question = TASKS["ranking"].question((item.showing(fields) for item in pool), "wish list")
    scores = engine.scores(persona, question)
    unaided = engine.scores(Persona(), question)
    seen = {item.id for item in dataset.items_at(dataset.item_positions(user)[0])}
    unseen = [item for item in pool if item.id not in seen]
    unseen.sort(key=lambda item: unaided[item.id] - scores[item.id])
    half = min(_WISHES, len(unseen) // 2)
    moved = {item.id for item in unseen if scores[item.id] != unaided[item.id]}
    return WishList(
        most=[item for item in unseen[:half] if item.id in moved],
        least=[item for item in unseen[::-1][:half] if item.id in moved],
    )
