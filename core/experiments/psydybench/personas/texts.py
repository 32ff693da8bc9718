"""Portraits and narratives, written once and kept, so that every rater reads the same ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ....domain import DocumentStore, InvalidReply, Json, digest
from ..results import StoredText
from .leaks import without_leaks
from .wording import phrases, quoted


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    calls: tuple[str, ...] = ()


class Writer(Protocol):
    """`identity` is all that changes its writing. Both methods may raise `InvalidReply`."""

    identity: str

    def portrait(self, persona: Json) -> Text: ...

    def narrative(self, persona: Json, block: str, day: Json) -> Text: ...


class TextStore:
    """A writer's texts. One that could not be written is not kept, so a later run tries again."""

    def __init__(
        self, writer: Writer, documents: DocumentStore, short: bool, keep_leaks: bool
    ) -> None:
        self._writer, self._documents, self._keep_leaks = writer, documents, keep_leaks
        self.identity = digest(writer.identity, short, keep_leaks)

    def portrait(self, persona: Json) -> StoredText:
        return self._once("portrait", self._key(persona), lambda: self._writer.portrait(persona))

    def narrative(self, persona: Json, portrait: str, day: Json) -> StoredText:
        block = persona_block(persona, portrait)
        key = self._key(persona, day)
        return self._once("narrative", key, lambda: self._writer.narrative(persona, block, day))

    def has(self, persona: Json, day: Json | None = None) -> bool:
        """Whether the persona's portrait, or that day's narrative, is already written."""
        return bool(
            self._documents.get("narrative" if day else "portrait", self._key(persona, day))
        )

    def _key(self, persona: Json, day: Json | None = None) -> str:
        return digest(self.identity, persona, day)

    def _once(self, kind: str, key: str, write: Callable[[], Text]) -> StoredText:
        if stored := self._documents.get(kind, key):
            return StoredText.model_validate(stored)
        try:
            written = write()
        except InvalidReply as error:
            return unwritten(error.reason, error.calls)
        text, removed = (written.text, 0) if self._keep_leaks else without_leaks(written.text)
        if not text:
            return unwritten("every sentence gave an answer away", written.calls)
        body = StoredText(text=text, removed=removed, calls=list(written.calls)).to_json()
        return StoredText.model_validate(self._documents.keep(kind, key, body))


def unwritten(reason: str, calls: tuple[str, ...] = ()) -> StoredText:
    return StoredText(text="", removed=0, calls=list(calls), invalid=reason)


def reactivity_notes(persona: Json) -> list[str]:
    """How events affect the persona, by rule from traits under 3.5 or over 5."""
    notes = []
    for trait, options in phrases("portraits")["notes"].items():
        side = "low" if persona[trait] < 3.5 else "high" if persona[trait] > 5 else "middle"
        notes += [options[side]] if side in options else []
    return notes


def persona_block(persona: Json, portrait: str) -> str:
    """Name, portrait and notes: all that a model is told about who it is."""
    notes = " ".join(reactivity_notes(persona))
    return f"Name: {persona['name']}\n{quoted('portrait', portrait)}\nReactions: {notes}"
