"""Personas' portraits and daily narratives: caching them, and removing give-away sentences.

Each text is written once and stored, so that every rater reads the same ones.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ....domain import DocumentStore, InvalidReply, Json, digest
from ..results import StoredText
from .templates import phrases, quoted

# What would give a rater the answer: a state's name, a score, or the day's type.
_LEAK = re.compile(
    r"""\b(?:
        engagement | psych(?:ological(?:ly)?)?[\s_-]+safe(?:ty)? | creativity | team[\s_-]+trust
      | trust\s+(?:in|of)\s+(?:\w+\s+)?team | exhaustion | fatigue | flow
      | (?:low|typical|high)[\s"”'’-]+(?:type\s+)?day | day[\s_-]+type | baselines?
      | \d(?:\.\d+)?\s*(?:/|out\s+of)\s*(?:[4-7]|10)(?![/\d])
      | (?:scor(?:e[ds]?|ing)|rat(?:ed|ings?)|levels?|trust|safety)
        \W+(?:(?:of|at|is|was|a|an|it|around|about|near)\W+){0,3}\d(?:\.\d+)?(?![:\d])
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[.!?][\"”’'])\s+")


def sentences(text: str) -> list[str]:
    """Split a text into sentences. A line break also ends one."""
    return [part for line in text.splitlines() for part in _SENTENCE_END.split(line) if part]


def without_leaks(text: str) -> tuple[str, int]:
    """Remove the sentences that give an answer away. Returns the rest, and how many went."""
    if not _LEAK.search(text):
        return text, 0
    lines = []
    removed = 0
    for line in text.splitlines():
        parts = sentences(line)
        kept = [part for part in parts if not _LEAK.search(part)]
        removed += len(parts) - len(kept)
        if kept or not parts:
            lines.append(" ".join(kept))
    return "\n".join(lines).strip(), removed


@dataclass(frozen=True, slots=True)
class WrittenText:
    """A text as a writer returns it, with the keys of the model calls that made it."""

    text: str
    calls: tuple[str, ...] = ()


class PersonaWriter(Protocol):
    """Writes a persona's portrait and the narratives of their days. It may raise `InvalidReply`."""

    identity: str  # a hash of all that affects its writing, which keys the stored texts

    def portrait(self, persona: Json) -> WrittenText:
        """Describe who the persona is."""

    def narrative(self, persona: Json, block: str, day: Json) -> WrittenText:
        """Write the diary of one day. `block` is the result of `persona_block`."""


class TextStore:
    """A cache of one writer's texts. A failed text is not stored, so a later run tries again."""

    def __init__(
        self, writer: PersonaWriter, documents: DocumentStore, short: bool, keep_leaks: bool
    ) -> None:
        self._writer = writer
        self._documents = documents
        self._keep_leaks = keep_leaks
        self.identity = digest(writer.identity, short, keep_leaks)

    def portrait(self, persona: Json) -> StoredText:
        """Return the persona's portrait, writing it if it is not stored."""
        return self._cached("portrait", self._key(persona), lambda: self._writer.portrait(persona))

    def narrative(self, persona: Json, portrait: str, day: Json) -> StoredText:
        """Return the narrative of one day, writing it if it is not stored."""
        block = persona_block(persona, portrait)
        key = self._key(persona, day)
        return self._cached("narrative", key, lambda: self._writer.narrative(persona, block, day))

    def has(self, persona: Json, day: Json | None = None) -> bool:
        """Tell whether the persona's portrait, or with `day` that narrative, is stored."""
        kind = "narrative" if day else "portrait"
        return bool(self._documents.get(kind, self._key(persona, day)))

    def _key(self, persona: Json, day: Json | None = None) -> str:
        return digest(self.identity, persona, day)

    def _cached(self, kind: str, key: str, write: Callable[[], WrittenText]) -> StoredText:
        if stored := self._documents.get(kind, key):
            return StoredText.model_validate(stored)
        try:
            written = write()
        except InvalidReply as error:
            return unwritten(error.reason, error.calls)
        if self._keep_leaks:
            text = written.text
            removed = 0
        else:
            text, removed = without_leaks(written.text)
        if not text:
            return unwritten("every sentence gave an answer away", written.calls)
        body = StoredText(text=text, removed=removed, calls=list(written.calls)).to_json()
        return StoredText.model_validate(self._documents.keep(kind, key, body))


def unwritten(reason: str, calls: tuple[str, ...] = ()) -> StoredText:
    """Make the record of a text that could not be written."""
    return StoredText(text="", removed=0, calls=list(calls), invalid=reason)


def reactivity_notes(persona: Json) -> list[str]:
    """Describe how events affect the persona, by whether each trait is under 3.5 or over 5."""
    notes = []
    for trait, options in phrases("portraits")["notes"].items():
        if persona[trait] < 3.5:
            side = "low"
        elif persona[trait] > 5:
            side = "high"
        else:
            side = "middle"
        if side in options:
            notes.append(options[side])
    return notes


def persona_block(persona: Json, portrait: str) -> str:
    """Write all that a model is told about who it plays: name, portrait and reactions."""
    notes = " ".join(reactivity_notes(persona))
    return f"Name: {persona['name']}\n{quoted('portrait', portrait)}\nReactions: {notes}"
