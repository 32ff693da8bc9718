"""The browsing agent: one call a page, in which it picks, rates, and goes on or leaves."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...domain import InvalidReply, Item, Json, Memory, Page, Persona, Reaction, Scale
from ...llm.schemas import listing, one_of, record, sentence
from .deciding import WHY_LENGTH, persona_values, rating_schema, read_rating, read_why
from .prompts import Asker
from .quoting import (
    NAME_LENGTH,
    TRAIT_LENGTH,
    clip,
    item_categories,
    item_lines,
    quote,
    scale_words,
    short_ids,
)
from .shapes import part, read_list, read_name

_SCORE = Scale(0, 10)
_NEXT = ("continue", "leave")
_PICKS_RECALLED = 10  # of each earlier session


def browse(
    asker: Asker, persona: Persona, page: Sequence[Item], memory: Memory, key: str
) -> Reaction:
    """Ask the model how the persona reacts to a page, given what it remembers."""
    items = short_ids("c", page)
    scale = asker.catalogue.scale
    tokens = 300 + 20 * len(items)
    words = sentence(asker.fit(WHY_LENGTH, tokens, least=24))
    pick = record(id=one_of(items))
    if scale:
        pick = record(id=one_of(items), rating=rating_schema(scale))
    schema = record(
        why=words,
        picks=listing(pick, 0, len(items)),
        mood=words,
        score=rating_schema(_SCORE),
        next=one_of(_NEXT),
    )

    def read(data: Any) -> Reaction:
        entries = read_list(data, "picks", least=0)
        picks = {read_name(part(entry, "id"), items, "picks"): entry for entry in entries}
        if len(picks) < len(entries):
            raise ValueError('"picks" repeats an id')
        return Reaction(
            picks=tuple(items[name].id for name in picks),
            ratings={
                items[name].id: scale.snap(read_rating(name, part(entry, "rating"), scale))
                for name, entry in picks.items()
                if scale
            },
            why=read_why(data, items),
            score=read_rating("the visit", part(data, "score"), _SCORE) / _SCORE.high,
            stays=read_name(part(data, "next"), _NEXT, "next") == "continue",
            mood=read_why(data, items, "mood"),
        )

    values = persona_values(replace(persona, path=()), {}) | {
        "candidates": item_lines(items, plain_labels=False),
        "scale": scale_words(scale) if scale else "",
        "habits": _habits(persona),
        "visits": [
            quote({"note": note, "picked": _picked(pages)[-_PICKS_RECALLED:]})
            for note, pages in zip(memory.notes, memory.earlier, strict=True)
        ],
        "pages": [quote(_recalled(seen)) for seen in memory.pages],
    }
    try:
        answer = asker.ask("browse", values, schema, read, tokens=tokens, repeat=key)
    except InvalidReply as error:
        return Reaction(invalid=error.reason, calls=error.calls)
    return replace(answer.value, calls=answer.calls)


def _habits(persona: Persona) -> list[str]:
    """Describe the decision path as habits. Its last step answers another task, so is omitted."""
    habits = []
    for step in persona.path[:-1]:
        habit = quote(clip(f"{step.name}: {step.instruction}", TRAIT_LENGTH))
        traits = [clip(trait.id, NAME_LENGTH) for trait in persona.traits_at(step)]
        mapped = 0 < len(traits) < len(persona.traits) - len(persona.background)
        habits.append(f"{habit} Above all: {', '.join(traits)}." if mapped else habit)
    return habits


def _recalled(page: Page) -> Json:
    passed = [_name(item) for item in page.items if item not in page.picked]
    felt = {"mood": page.reaction.mood, "score": round(page.reaction.score * _SCORE.high)}
    return {"picked": _picked([page]), "passed_over": passed} | felt


def _picked(pages: Sequence[Page]) -> list[Json]:
    picked = []
    for page in pages:
        for item in page.picked:
            entry: Json = {"item": _name(item)}
            if page.reaction.ratings:
                entry["your_rating"] = page.reaction.ratings[item.id]
            picked.append(entry)
    return picked


def _name(item: Item) -> str:
    """Name an item for the prompt. Its id is never used, as that could reveal a hidden title."""
    name = clip(item.title or "An item", NAME_LENGTH)
    if item.categories:
        name += f" ({', '.join(item_categories(item))})"
    return name
