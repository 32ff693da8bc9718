"""A persona's words turned into what each of its tastes makes of each candidate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...domain import Catalogue, Item, Persona, Question, Step, derive_seed
from ...reading.events import read_event
from ...reading.reader import Taste, TraitReader
from ...reading.style import Style, describe_style
from ...reading.subjects import Subject
from .findings import Window
from .phrasing import sentence


@dataclass(frozen=True, slots=True, eq=False)
class Opinion:
    """One taste's view of the candidates: how well each matches, and its appeal."""

    taste: Taste
    matches: list[float]
    appeal: list[float]


class Scene:
    """A question, with the opinions formed on it so far. A policy asks each one many times."""

    def __init__(self, question: Question, reader: TraitReader) -> None:
        self.question = question
        self.items: Sequence[Item] = question.candidates
        self.lots = [derive_seed(item.id, question.key) for item in self.items]
        self._reader = reader
        self._matches: dict[Subject, list[float]] = {}
        self._opinions: dict[str, list[Opinion]] = {}

    def opinions(self, texts: Iterable[str]) -> list[Opinion]:
        """Those of the texts' tastes that bear on any candidate. A repeated text counts once."""
        known = self._opinions
        found: list[Opinion] = []
        for text in dict.fromkeys(texts):
            found += known[text] if text in known else self._form(text)
        return found

    def _form(self, text: str) -> list[Opinion]:
        formed = []
        for taste in self._reader.read(text).tastes:
            if taste.subject not in self._matches:
                self._matches[taste.subject] = self._reader.matcher.match(taste.subject, self.items)
            matches = self._matches[taste.subject]
            if any(matches):
                formed.append(Opinion(taste, matches, taste.appeal(matches)))
        return self._opinions.setdefault(text, formed)


class PersonaReader:
    """Reads personas. Raw events among the traits are first summed up, as a reader would."""

    def __init__(self, catalogue: Catalogue, reader: TraitReader) -> None:
        self._catalogue = catalogue
        self.reader = reader
        self.scene = lru_cache(maxsize=128)(lambda question: Scene(question, reader))
        self._summary = lru_cache(maxsize=512)(self._sum_up)

    def texts(self, persona: Persona, step: Step | None = None) -> list[str]:
        """What the agent reads at a step, or in all."""
        texts = [t.text for t in (persona.traits_at(step) if step else persona.traits)]
        lines = tuple(filter(read_event, texts))
        return [*texts, *self._summary(lines)] if lines else texts

    def styles(self, texts: Sequence[str]) -> list[Style]:
        return [style for text in texts if (style := self.reader.read(text).style)]

    def _sum_up(self, lines: tuple[str, ...]) -> list[str]:
        catalogue = self._catalogue
        events = [event for line in lines if (event := read_event(line))]
        findings = Window(events, catalogue, self.reader.matcher).findings()
        texts = [sentence([finding]) for finding in findings if not finding.subject.loose]
        if catalogue.scale and catalogue.mean_rating is not None:
            texts += describe_style(events, catalogue.scale, catalogue.mean_rating).values()
        return texts
