"""The two baselines that fill in a hand-made form: RecAgent's and Agent4Rec's."""

from collections.abc import Collection, Sequence
from typing import Any

from ...domain import Event, Json, Trait
from ...llm.schemas import listing, one_of, record, sentence
from .extraction import evidence_shape, read_evidence, shared_evidence_shape
from .prompts import Asker
from .quoting import category_names, event_lines, partial_history, quote, short_ids, window_facts
from .shapes import read_list, read_names, read_text

ADJECTIVES = (
    "adventurous",
    "ambitious",
    "analytical",
    "caring",
    "compassionate",
    "creative",
    "empathetic",
    "energetic",
    "fun-loving",
    "independent",
    "introspective",
    "meticulous",
    "optimistic",
    "outgoing",
    "patient",
    "practical",
)
ROLES = {
    "watcher": "takes up recommended items and rates them",
    "explorer": "seeks out items beyond those on offer",
    "critic": "has high standards and is hard to please",
    "chatter": "talks about items with friends in private",
    "poster": "shares opinions of items in public",
}

_BROAD_CATEGORIES = 8
_MOST = 5
_TASTES_TOKENS = 900


def recagent(asker: Asker, window: Sequence[Event], seed: int) -> tuple[Trait, ...]:
    """Ask the model to fill in RecAgent's form: personality, interests and roles.

    Interests are chosen from the dataset's largest categories, or are free text if it has none.
    """
    broad = category_names(asker.catalogue.top_categories[:_BROAD_CATEGORIES])

    def read(data: Any) -> tuple[list[str], list[str], list[str]]:
        return (
            _entries(data, "personality", ADJECTIVES),
            _entries(data, "interests", broad),
            _entries(data, "roles", ROLES),
        )

    schema = record(
        personality=listing(one_of(ADJECTIVES), 1, _MOST),
        interests=listing(one_of(broad) if broad else sentence(60), 1, _MOST),
        roles=listing(one_of(ROLES), 1, len(ROLES)),
    )
    values = {
        "events": event_lines(short_ids("e", window)) + partial_history(window),
        "seen": window_facts(window),
        "adjectives": ADJECTIVES,
        "interests": quote(broad) if broad else "",
        "roles": ROLES,
    }
    answer = asker.ask("recagent", values, schema, read, tokens=300, repeat=f"seed {seed}")
    personality, interests, roles = answer.value
    of_interest = [
        event.item.id
        for event in window
        if set(interests).intersection(category_names(event.item.categories))
    ]
    form = {
        f"Personality: {', '.join(personality)}": (),
        f"Interests: {', '.join(interests)}": tuple(dict.fromkeys(of_interest)),
        f"Roles: {', '.join(f'{role} ({ROLES[role]})' for role in roles)}": (),
    }
    return tuple(
        Trait(f"t{n}", text, evidence=evidence, calls=answer.calls)
        for n, (text, evidence) in enumerate(form.items(), 1)
    )


def _entries(data: Any, key: str, allowed: Collection[str]) -> list[str]:
    """Read one line of the form. If `allowed` is empty, its entries are free text."""
    if allowed:
        entries = read_names(data, key, allowed)
    else:
        entries = [read_text({key: entry}, key) for entry in read_list(data, key)]
    distinct = list(dict.fromkeys(entries))
    if len(distinct) > _MOST:
        raise ValueError(f'"{key}" lists more than {_MOST}')
    return distinct


def agent4rec(asker: Asker, window: Sequence[Event], seed: int) -> tuple[Trait, ...]:
    """Ask the model for Agent4Rec's profile: tastes inferred from events grouped by rating."""
    events = short_ids("e", window)
    ratings = sorted({e.rating for e in window}, key=lambda r: (r is None, -(r or 0)))
    groups = {
        rating: event_lines(
            {n: e for n, e in events.items() if e.rating == rating},
            means=False,
        )
        for rating in ratings
    }
    groups[ratings[-1]] += partial_history(window)
    about = asker.fit(_MOST, _TASTES_TOKENS, least=1)
    words = sentence(asker.fit(240, _TASTES_TOKENS, 80))

    def schema(evidence: Json) -> Json:
        taste = record(taste=words, rationale=words, evidence=evidence)
        return record(tastes=listing(taste, 1, about + 1))

    def read(data: Any) -> list[tuple[str, tuple[str, ...]]]:
        return [
            (_taste(entry), read_evidence(entry, events)) for entry in read_list(data, "tastes")
        ]

    answer = asker.ask(
        "agent4rec",
        {"groups": groups, "about": about, "seen": window_facts(window, means=False)},
        schema(evidence_shape(events)),
        read,
        tokens=_TASTES_TOKENS,
        repeat=f"seed {seed}",
        sent_schema=schema(shared_evidence_shape(events)),
    )
    return tuple(
        Trait(f"t{n}", text, evidence=evidence, calls=answer.calls)
        for n, (text, evidence) in enumerate(answer.value, 1)
    )


def _taste(entry: Any) -> str:
    taste = read_text(entry, "taste")
    if taste[-1] not in ".!?…。":
        taste += "."
    return f"{taste} {read_text(entry, 'rationale')}"
