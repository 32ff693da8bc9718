"""`TraitReader`, which turns a trait's text into tastes or a rating style."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..domain import Catalogue
from .cues import find_cues, masked
from .embeddings import find_embedder
from .events import read_event
from .grounding import ground
from .matching import Matcher
from .stances import Stance, read_stances
from .style import STYLE_WORDS, Style, read_style, sounds_like_style
from .subjects import Subject
from .vocabulary import Vocabulary
from .words import empty_stems, stems

# Raise it whenever a text is read or matched differently: stored profiles are keyed by it.
VERSION = 1
_MAX_CHARACTERS = 2_000
_EVENT_AFFINITY = 0.08  # one past event is read as a faint liking for similar items


@dataclass(frozen=True, slots=True)
class Taste:
    """An attitude to one subject. `liking` is its effect on ratings, from about -1 to 1.

    `affinity` is its effect on choices: 0.3 means that the subject explains three choices in ten,
    and -0.3 that it is chosen 30% less often than usual.
    """

    subject: Subject
    affinity: float
    liking: float


@dataclass(frozen=True, slots=True)
class Reading:
    """What a text says: tastes, a rating style, or neither. The other fields sum up its first
    stance: `direction` is 1 for or -1 against, and `assumed` if no word gave one."""

    direction: int = 0
    strength: float = 0.0
    subject: str = ""
    tastes: tuple[Taste, ...] = ()
    style: Style | None = None
    assumed: bool = False
    doubt: str = ""

    @property
    def understood(self) -> bool:
        """Whether all of the text was read with nothing guessed.  says what was not."""
        return bool(self.tastes or self.style) and not self.assumed and not self.doubt

    @property
    def gist(self) -> str:
        """The reading in a few words, so that whoever typed the text can check it."""
        if self.style:
            return "a way of rating"
        sides = {
            f"{'a dislike of' if taste.affinity < 0 else 'a liking for'} {taste.subject.label}"
            + (" (matched by meaning)" if taste.subject.loose else ""): None
            for taste in self.tastes
        }
        guess = ", since no word gives a direction" if self.assumed else ""
        return "; ".join(sides) + guess if sides else "naming nothing"


def _is_topic(tastes: tuple[Taste, ...]) -> bool:
    """Whether "rates X highly" names a subject, though X is not one of the catalogue's names."""
    judged = [taste.subject.loose for taste in tastes if abs(taste.affinity) < 0.06]
    return any(not STYLE_WORDS.search(words) for words in judged)


class TraitReader:
    """Reads traits against one catalogue, whoever wrote them. It is free and safe to share.

    With `embeddings=False`, or when the embedding model cannot be had, `embedder` is None and
    words match only by their stems. `cache_dir` keeps embeddings between processes.
    """

    def __init__(
        self, catalogue: Catalogue, cache_dir: Path | None = None, embeddings: bool = True
    ) -> None:
        self.catalogue = catalogue
        self.embedder = find_embedder(cache_dir) if embeddings else None
        self._readings = lru_cache(maxsize=20_000)(self._read)
        self._matcher: Matcher | None = None
        self._lock = threading.Lock()

    @property
    def matcher(self) -> Matcher:
        """Built on first use, since indexing the catalogue takes a moment."""
        with self._lock:
            if self._matcher is None:
                self._matcher = Matcher(Vocabulary(self.catalogue), self.embedder)
            return self._matcher

    def read(self, text: str) -> Reading:
        """The tastes or the rating style that a text states. Any text can be read."""
        return self._readings(text)

    def similarity(self, texts_a: Sequence[str], texts_b: Sequence[str]) -> np.ndarray:
        """How alike the subjects of two lists of traits are, from 0 to 1. Direction is left out."""
        first, second = ([self._topic(text) for text in texts] for texts in (texts_a, texts_b))
        alike = np.array([[_jaccard(a, b) for b in second] for a in first], float)
        alike = alike.reshape(len(first), len(second))
        if self.embedder:
            cosines = self.embedder.vectors(first) @ self.embedder.vectors(second).T
            alike = np.maximum(alike, cosines)
        return alike.clip(0, 1).round(4)

    def _topic(self, text: str) -> str:
        reading = self.read(text)
        return f"rating {reading.style.aspect}" if reading.style else reading.subject or text

    def _on_scale(self, stance: Stance) -> Stance:
        """Whether "gives it 4" is praise depends on the scale."""
        scale, mean = self.matcher.vocabulary.scale, self.matcher.vocabulary.mean_rating
        if stance.rating is None or scale is None or mean is None or scale.high == scale.low:
            return stance
        liking = max(-1.2, min(1.2, 5 * (stance.rating - mean) / (scale.high - scale.low)))
        return replace(stance, affinity=round(liking / 6, 4), liking=round(liking, 4))

    def _read(self, text: str) -> Reading:
        text = text[:_MAX_CHARACTERS]
        if event := read_event(text):
            title = event.item.title
            taste = Taste(Subject(example=title, label=title), _EVENT_AFFINITY, 0.0)
            return Reading(1, taste.affinity, title, (taste,) if title else ())
        if text.startswith(("Personality:", "Role:", "Roles:")):
            return Reading(subject="rating style", style=read_style(text))
        stances = [self._on_scale(stance) for stance in read_stances(text)]
        tastes = tuple(
            Taste(subject, stance.affinity, stance.liking)
            for stance in stances
            for subject in ground(stance.about, self.matcher.vocabulary)
        )
        if sounds_like_style(text):
            cued = bool(find_cues(masked(text)))
            named = tuple(t for t in tastes if t.subject.kind != "loose" or t.subject.categories)
            generic = read_style(text)
            stated = generic and (generic.offset is not None or generic.aspect != "level")
            if (not named and not _is_topic(tastes)) or (stated and not cued):
                return Reading(subject="rating style", style=generic)
        if not tastes:
            return Reading()
        first = stances[0]
        labels = dict.fromkeys(t.subject.label for t in tastes if t.affinity == first.affinity)
        subject = ", ".join(labels) or first.about
        direction = 1 if first.polarity > 0 else -1
        return Reading(direction, abs(first.polarity), subject, tastes, assumed=first.assumed)


def _jaccard(first: str, second: str) -> float:
    a, b = (set(stems(text)) - empty_stems() for text in (first, second))
    return len(a & b) / len(a | b) if a | b else float(first == second)
