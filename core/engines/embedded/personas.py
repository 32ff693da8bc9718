"""Gives the texts and the rating styles that a persona decides from."""

from collections.abc import Sequence
from functools import lru_cache

from ...domain import Persona, Step
from ...reading import Style, TraitReader, read_event
from .own_history import statistics_of
from .phrasing import describe_style, sentence


class PersonaReader:
    """Gives the texts that a persona decides from.

    Where the persona is a raw history, its events are also summarised into traits, as a language
    model would do for itself.
    """

    def __init__(self, reader: TraitReader) -> None:
        self._reader = reader
        self._summary = lru_cache(maxsize=512)(self._summarise)

    def texts(self, persona: Persona, step: Step | None = None) -> list[str]:
        """Return the texts that are visible at one step, or all of them if no step is given."""
        traits = persona.traits_at(step) if step else persona.traits
        texts = [trait.text for trait in traits]
        event_lines = tuple(filter(read_event, texts))
        return [*texts, *self._summary(event_lines)] if event_lines else texts

    def styles(self, texts: Sequence[str]) -> list[Style]:
        """Return the rating styles that the texts state."""
        return [style for text in texts if (style := self._reader.read(text).style)]

    def _summarise(self, lines: tuple[str, ...]) -> list[str]:
        events = [event for line in lines if (event := read_event(line))]
        window = statistics_of(events, self._reader)
        texts = [sentence([finding]) for finding in window.findings()]
        texts += [held.opinion.text for held in window.opinions]
        return [*texts, *describe_style(window.events, self._reader.catalogue).values()]
