"""`TraitReader`, which turns a trait's text into tastes or a rating style."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..domain import Catalogue
from .attitudes import Stance
from .cues import find_cues, masked
from .doubts import hides_a_verb
from .embeddings import find_embedder
from .events import read_event
from .grounding import ground
from .limits import split_rating_limit
from .matching import Matcher
from .stances import read_stances
from .statements import Statement, statement_of
from .style import RATES, STYLE_WORDS, Style, generosity_on, read_style
from .subjects import Subject
from .vocabulary import Vocabulary
from .words import empty_stems, stems

# Raise it whenever a text is read or matched differently: stored profiles are keyed by it.
VERSION = 2
_MAX_CHARACTERS = 2_000
_EVERYTHING = re.compile(
    r"\b(?:everything|anything|by default|rater|critic|reviewer|^rates (?:\w+ly|most))\b", re.I
)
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
    stance: `direction` is 1 for or -1 against, and `assumed` if no word gave one. `doubt` says
    what was left out because it could not be read with confidence. `statements` has all of its
    stances, as a person would correct them."""

    direction: int = 0
    strength: float = 0.0
    subject: str = ""
    tastes: tuple[Taste, ...] = ()
    style: Style | None = None
    assumed: bool = False
    doubt: str = ""
    statements: tuple[Statement, ...] = ()

    @property
    def understood(self) -> bool:
        """Whether all of the text was read with nothing guessed.  says what was not."""
        return bool(self.tastes or self.style) and not self.assumed and not self.doubt

    @property
    def gist(self) -> str:
        """The reading in a few words, so that whoever typed the text can check it."""
        if self.style:
            return f"a way of rating ({self.style.gist})"
        sides = {
            f"{'a dislike of' if taste.affinity < 0 else 'a liking for'} {taste.subject.label}"
            + (" (matched by meaning)" if taste.subject.loose else ""): None
            for taste in self.tastes
        }
        guess = ", since no word gives a direction" if self.assumed else ""
        return "; ".join(sides) + guess if sides else "unclear" if self.doubt else "naming nothing"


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
        self._readings = lru_cache(maxsize=5_000)(self._read)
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
        scale = self.matcher.vocabulary.scale
        mean = self.matcher.vocabulary.mean_rating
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
        grounded = [(s, self._subjects(s)) for s in map(self._on_scale, read_stances(text))]
        sure = [(stance, subjects) for stance, subjects in grounded if not stance.unsure]
        every = tuple(Taste(s, st.affinity, st.liking) for st, subjects in sure for s in subjects)
        if style := self._style(text, every):
            return self._reconciled(style)
        vocabulary = self.matcher.vocabulary
        kept = [
            (stance, subject)
            for stance, subjects in sure
            for n, subject in enumerate(subjects)
            if not hides_a_verb(stance, subjects, n, vocabulary)
        ]
        missed = [s for _, own in grounded for s in own if all(s != other for _, other in kept)]
        named = [_plain_name(s) for s in missed if s != Subject(loose=s.loose)]
        unclear = ", ".join(dict.fromkeys(named))
        doubt = f"Cannot tell whether it is for or against {unclear}." if unclear else ""
        if missed and not doubt:
            doubt = f"Cannot tell what {'part of ' if kept else ''}it is for or against."
        open_question = [Statement(0, "clear", unclear)] if unclear or not kept else []
        if not kept:
            return Reading(subject=unclear, doubt=doubt, statements=tuple(open_question))
        said = dict.fromkeys(statement_of(stance) for stance, _ in kept)
        statements = (*said, *open_question)
        tastes = tuple(Taste(subject, st.affinity, st.liking) for st, subject in kept)
        first = kept[0][0]
        labels = dict.fromkeys(t.subject.label for t in tastes if t.affinity == first.affinity)
        direction = 1 if first.polarity > 0 else -1
        subject = ", ".join(labels) or first.about
        strength = abs(first.polarity)
        return Reading(direction, strength, subject, tastes, None, first.assumed, doubt, statements)

    def _subjects(self, stance: Stance) -> list[Subject]:
        about, limit = split_rating_limit(stance.about)
        subjects = ground(about, self.matcher.vocabulary)
        if not limit:
            return subjects
        limited = [
            replace(s, ratings=limit.ratings, label=f"{s.label} {limit.label}") for s in subjects
        ]
        return limited or [replace(limit, label=f"items {limit.label}")]

    def _style(self, text: str, tastes: tuple[Taste, ...]) -> Style | None:
        """The text's rating style, unless it is about rating some items: "Rates horror low"."""
        style = read_style(text)
        if not style:
            return None
        mask = masked(text)
        rates = RATES.search(mask)
        leading = [cue for cue in find_cues(mask)[:1] if rates and cue.start <= rates.start()]
        if tastes and style.aspect == "level" and any(cue.kind != "verdict" for cue in leading):
            return None
        named = any(t.subject.kind != "loose" or t.subject.categories for t in tastes)
        stated = style.offset is not None or style.aspect != "level"
        general = not named and (not _is_topic(tastes) or _EVERYTHING.search(text))
        return style if general or stated else None

    def _reconciled(self, style: Style) -> Reading:
        """Whoever changes "generous" to "harsh" means it, whatever figures they left standing."""
        scale = self.catalogue.scale
        mean = self.catalogue.mean_rating
        gap = style.offset or 0.0
        if style.offset is None and style.usual is not None and scale and mean is not None:
            far = abs(style.usual - mean) > (scale.high - scale.low) / 8
            gap = style.usual - mean if far else 0.0
        agree = gap * style.generosity >= 0
        if self.catalogue.one_person and scale and style.generosity and style.usual is not None:
            agree = generosity_on(scale, style.usual) == style.generosity
        if agree:
            return Reading(subject="rating style", style=style)
        doubt = "Its words and its figures disagree, so the figures are left out."
        return Reading(subject="rating style", style=style.words_alone(), doubt=doubt)


def _plain_name(subject: Subject) -> str:
    return " ".join(subject.categories) or subject.brand or subject.label


def _jaccard(first: str, second: str) -> float:
    a, b = (set(stems(text)) - empty_stems() for text in (first, second))
    return len(a & b) / len(a | b) if a | b else float(first == second)
