"""What a trait claims, in terms that can be held against events and against other traits.

The embedded engine does the reading, whoever wrote the words. So a check costs nothing, and an LLM
never marks its own work.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np

from ..domain import Event, Item
from ..engines.embedded import EmbeddedEngine
from ..engines.embedded.embeddings import find_embedder
from ..engines.embedded.style import Style
from ..engines.embedded.subjects import Subject
from ..engines.embedded.words import empty_stems, stems

_SAMPLE = 400
_HASHED = 1024
_SAME_MEANING = 0.75


@dataclass(frozen=True, slots=True)
class Claim:
    """`pull` is about how often such items are chosen, `liking` about how they are rated (-1 to 1).

    A claim is `exact` if the catalogue has a name for each of its `subjects`.
    """

    text: str
    direction: int = 0
    pull: float = 0.0
    liking: float = 0.0
    subjects: tuple[Subject, ...] = ()
    label: str = ""
    style: Style | None = None

    @property
    def exact(self) -> bool:
        return bool(self.subjects) and not any(s.loose or s.example for s in self.subjects)


class Interpreter:
    """Reads traits against one catalogue."""

    def __init__(self, engine: EmbeddedEngine) -> None:
        self.catalogue = engine.catalogue
        self._engine = engine
        self._embedder = find_embedder() if engine.name == "embedded" else None
        self.claim = lru_cache(maxsize=20_000)(self._claim)
        self.usual_share = lru_cache(maxsize=20_000)(self._usual_share)

    @property
    def has_embeddings(self) -> bool:
        return self._embedder is not None

    def about(self, claim: Claim, events: Sequence[Event], least: float = 0.5) -> list[Event]:
        """The events whose item is what the claim is about."""
        degrees = self._engine.relevance(claim.text, [event.item for event in events])
        return [event for event, degree in zip(events, degrees, strict=True) if degree >= least]

    def same_subject(self, first: Claim, second: Claim) -> bool:
        if first.style or second.style:
            return bool(first.style and second.style and first.style.aspect == second.style.aspect)
        if {core(s) for s in first.subjects} & {core(s) for s in second.subjects}:
            return True
        if first.exact or second.exact:
            return False
        one, other = self.vectors([first.label, second.label])
        return float(one @ other) >= _SAME_MEANING

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors: sentence embeddings or, without the model, hashed words."""
        if self._embedder:
            return self._embedder.vectors(texts)
        counts = np.zeros((len(texts), _HASHED))
        for row, text in enumerate(texts):
            for stem in set(stems(text)) - empty_stems():
                counts[row, crc32(stem.encode(errors="replace")) % _HASHED] = 1
        return counts / np.maximum(np.linalg.norm(counts, axis=1, keepdims=True), 1)

    def _claim(self, text: str) -> Claim:
        reading = self._engine.read(text)
        if not reading.tastes:
            return Claim(text, label=text, style=reading.style)
        first = reading.tastes[0]
        subjects = tuple(t.subject for t in reading.tastes if t.pull == first.pull)
        # In "often picks horror, but rates it low" the last word on the rating counts.
        liking = [t.liking for t in reading.tastes if t.subject == first.subject][-1]
        return Claim(text, reading.direction, first.pull, liking, subjects, reading.subject)

    def _usual_share(self, claim: Claim) -> float:
        """The share of everybody's training events that the claim is about."""
        items = self.catalogue.sample[:: max(1, len(self.catalogue.sample) // (5 * _SAMPLE))]
        items = items if claim.exact else self._few
        weights = np.array([item.popularity or 1 for item in items])
        inside = np.array(self._engine.relevance(claim.text, items)) >= 0.5
        return float(weights[inside].sum() / max(weights.sum(), 1))

    @cached_property
    def _few(self) -> Sequence[Item]:
        return self.catalogue.sample[:: max(1, len(self.catalogue.sample) // _SAMPLE)]


def core(subject: Subject) -> Subject:
    """The subject without its loose words, if it has more: "gripping thrillers" are thrillers."""
    named = replace(subject, loose="")
    return subject if named == Subject() else named
