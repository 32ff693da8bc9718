"""`TraitReader`, which turns a trait's text into tastes or a rating style."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..domain import Catalogue
from ..domain.wording import listed
from .embeddings import find_embedder
from .events import read_event
from .grammar.attitudes import Stance
from .grammar.cues import find_cues, masked
from .grammar.limits import split_rating_limit
from .grammar.stances import read_stances
from .grounding import Entry, ground
from .matching import Matcher
from .opinions import Opinion, read_opinion
from .reach import reached
from .statements import Statement, statement_of
from .style import RATES, STYLE_WORDS, Style, generosity_on, read_style
from .subjects import Subject
from .vocabulary import Vocabulary
from .words import empty_stems, quoted, stems

# Raise it whenever a text is read or matched differently: stored profiles are keyed by it.
VERSION = 4
_MAX_CHARACTERS = 2_000
# Shows that a sentence about rating is about all items.
_EVERYTHING = re.compile(
    r"\b(?:everything|anything|by default|rater|critic|reviewer|^rates (?:\w+ly|most))\b", re.I
)
_EVENT_AFFINITY = 0.08  # one past event is read as a faint liking for similar items
_FAINT_AFFINITY = 0.002  # of an opinion or a standout, which is about liking and not choosing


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
    """What a trait says: some tastes, a rating style, or neither.

    `direction` (1 for, -1 against), `strength` and `subject` sum up its first stance, and
    `assumed` is set if no word gave that a direction. `doubt` is a sentence that says what could
    not be read with confidence, and was left out. `statements` has all the stances, in the form
    in which a person can correct them.
    """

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
        """Whether all of the text was read, with nothing guessed and nothing left out."""
        return bool(self.tastes or self.style) and not self.assumed and not self.doubt

    @property
    def gist(self) -> str:
        """The reading in a few words, so that whoever typed the text can check it."""
        if self.style:
            return f"a way of rating ({self.style.gist})"
        if not self.tastes:
            return "unclear" if self.doubt else "naming nothing"
        parts = []
        for taste in self.tastes:
            attitude = "a dislike of" if taste.affinity < 0 else "a liking for"
            note = " (matched by meaning)" if taste.subject.loose else ""
            parts.append(f"{attitude} {taste.subject.label}{note}")
        gist = "; ".join(dict.fromkeys(parts))
        return f"{gist}, since no word gives a direction" if self.assumed else gist


class TraitReader:
    """Reads traits against one catalogue, whether an engine or a person wrote them.

    It calls no paid model, and threads can share it. With `embeddings=False`, or when the
    embedding model cannot be had, `embedder` is None and words match only by their stems.
    `cache_dir` keeps embeddings between processes.
    """

    def __init__(
        self, catalogue: Catalogue, cache_dir: Path | None = None, embeddings: bool = True
    ) -> None:
        self.catalogue = catalogue
        self.embedder = find_embedder(cache_dir) if embeddings else None
        self._readings = lru_cache(maxsize=20_000)(self._read)
        self._entries = lru_cache(maxsize=20_000)(self._ground)
        self._matcher: Matcher | None = None
        self._lock = threading.Lock()

    @property
    def matcher(self) -> Matcher:
        """The catalogue's `Matcher`. It is built on first use, since indexing takes a moment."""
        with self._lock:
            if self._matcher is None:
                self._matcher = Matcher(Vocabulary(self.catalogue), self.embedder)
            return self._matcher

    def read(self, text: str) -> Reading:
        """Return the tastes or the rating style that a text states. Any text can be read."""
        return self._readings(text)

    def similarity(self, texts_a: Sequence[str], texts_b: Sequence[str]) -> np.ndarray:
        """Return a matrix of how alike the subjects of two lists of traits are, from 0 to 1.

        Direction is ignored, so "Loves horror" and "Hates horror" are alike.
        """
        first = [self._topic(text) for text in texts_a]
        second = [self._topic(text) for text in texts_b]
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
        """Turn a figure into an attitude: whether "gives it 4" is praise depends on the scale."""
        vocabulary = self.matcher.vocabulary
        scale = vocabulary.scale
        mean = vocabulary.mean_rating
        if stance.rating is None or scale is None or mean is None or scale.high == scale.low:
            return stance
        liking = max(-1.2, min(1.2, 5 * (stance.rating - mean) / (scale.high - scale.low)))
        return replace(stance, affinity=round(liking / 6, 4), liking=round(liking, 4))

    def _read(self, text: str) -> Reading:
        text = text[:_MAX_CHARACTERS]
        if event := read_event(text):
            title = event.item.title
            affinity = _FAINT_AFFINITY if event.standout else _EVENT_AFFINITY
            taste = Taste(Subject(example=title, label=title), affinity, 0.0)
            return Reading(1, taste.affinity, title, (taste,) if title else ())
        if opinion := read_opinion(text):
            return _opinion_reading(opinion)
        if text.startswith(("Personality:", "Role:", "Roles:")):
            return Reading(subject="rating style", style=read_style(text))

        stances = [self._on_scale(stance) for stance in read_stances(text)]
        grounded = [(stance, self._entries(stance.about)) for stance in stances]
        sure = [(stance, entries) for stance, entries in grounded if not stance.unsure]
        tastes = [_taste(stance, entry.subject) for stance, entries in sure for entry in entries]
        if style := self._general_style(text, tastes):
            return self._style_reading(style)

        kept = []
        for stance, entries in sure:
            subjects = reached(stance, entries, self.matcher)
            if len(subjects) < len(entries):
                stance = replace(stance, about=listed(subject.label for subject in subjects))
            kept += [(stance, subject) for subject in subjects]
        understood = [subject for _, subject in kept]
        named = [entry.subject for _, entries in grounded for entry in entries]
        return _taste_reading(kept, [subject for subject in named if subject not in understood])

    def _ground(self, words: str) -> list[Entry]:
        """The subjects that some words name, each within any limit that they set on ratings."""
        about, limit = split_rating_limit(words)
        entries = []
        for entry in ground(about, self.matcher.vocabulary):
            subject = entry.subject
            if "titles with" not in about.lower():
                subject = self._as_title(subject, about)
            if limit:
                label = f"{subject.label} {limit.label}"
                subject = replace(subject, ratings=limit.ratings, label=label)
            entries.append(replace(entry, subject=subject))
        if limit and not entries:
            return [Entry(replace(limit, label=f"items {limit.label}"))]
        return entries

    def _as_title(self, subject: Subject, about: str) -> Subject:
        """A quotation that is an item's whole title means that item, and those like it."""
        is_quoted = f"“{subject.phrase}”" in about or f'"{subject.phrase}"' in about
        if not is_quoted or subject != Subject(phrase=subject.phrase):
            return subject
        if self.matcher.knowledge.find(subject.phrase) is None:
            return subject
        return _like(subject.phrase)

    def _general_style(self, text: str, tastes: Sequence[Taste]) -> Style | None:
        """The text's rating style, unless it is about rating some items: "Rates horror low"."""
        style = read_style(text)
        if not style:
            return None
        if tastes and style.aspect == "level" and _opens_with_attitude(text):
            return None
        if style.offset is not None or style.aspect != "level":
            return style
        if any(taste.subject.kind != "loose" or taste.subject.categories for taste in tastes):
            return None
        if _names_a_topic(tastes) and not _EVERYTHING.search(text):
            return None
        return style

    def _style_reading(self, style: Style) -> Reading:
        """The reading of a style. If its words and its figures disagree, the words win.

        Whoever edits "generous" to "harsh" means it, whatever figures they left standing.
        """
        if self._figures_agree(style):
            return Reading(subject="rating style", style=style)
        return Reading(
            subject="rating style",
            style=replace(style, usual=None, offset=None),
            doubt="Its words and its figures disagree, so the figures are left out.",
        )

    def _figures_agree(self, style: Style) -> bool:
        scale = self.catalogue.scale
        mean = self.catalogue.mean_rating
        if self.catalogue.one_person and scale and style.generosity and style.usual is not None:
            return generosity_on(scale, style.usual) == style.generosity
        gap = style.offset or 0.0
        if style.offset is None and style.usual is not None and scale and mean is not None:
            far = abs(style.usual - mean) > (scale.high - scale.low) / 8
            gap = style.usual - mean if far else 0.0
        return gap * style.generosity >= 0


def _like(title: str) -> Subject:
    return Subject(example=title, label=f"items like {quoted(title)}")


def _opinion_reading(opinion: Opinion) -> Reading:
    sign = 1 if opinion.liked else -1
    tastes = tuple(Taste(_like(title), sign * _FAINT_AFFINITY, sign) for title in opinion.titles)
    titles = listed(map(quoted, opinion.titles))
    return Reading(sign, 0.5, titles, tastes, statements=(Statement(sign, "strong", titles),))


def _taste(stance: Stance, subject: Subject) -> Taste:
    return Taste(subject, stance.affinity, stance.liking)


def _taste_reading(kept: list[tuple[Stance, Subject]], missed: list[Subject]) -> Reading:
    """The reading of a text's tastes. `missed` has the subjects whose direction is not known."""
    names = [_plain_name(subject) for subject in missed if subject != Subject(loose=subject.loose)]
    unclear = ", ".join(dict.fromkeys(names))
    if unclear:
        doubt = f"Cannot tell whether it is for or against {unclear}."
    elif missed and kept:
        doubt = "Cannot tell what part of it is for or against."
    elif missed:
        doubt = "Cannot tell what it is for or against."
    else:
        doubt = ""
    undecided = Statement(0, "clear", unclear)
    if not kept:
        return Reading(subject=unclear, doubt=doubt, statements=(undecided,))

    statements = list(dict.fromkeys(statement_of(stance) for stance, _ in kept))
    if unclear:
        statements.append(undecided)
    tastes = tuple(_taste(stance, subject) for stance, subject in kept)
    first = kept[0][0]
    labels = [taste.subject.label for taste in tastes if taste.affinity == first.affinity]
    return Reading(
        direction=1 if first.polarity > 0 else -1,
        strength=abs(first.polarity),
        subject=", ".join(dict.fromkeys(labels)) or first.about,
        tastes=tastes,
        assumed=first.assumed,
        doubt=doubt,
        statements=tuple(statements),
    )


def _opens_with_attitude(text: str) -> bool:
    """Whether an attitude comes before any word of rating: "Loves horror, and rates it highly"."""
    mask = masked(text)
    rates = RATES.search(mask)
    cues = find_cues(mask)
    if not rates or not cues:
        return False
    return cues[0].start <= rates.start() and cues[0].kind != "verdict"


def _names_a_topic(tastes: Sequence[Taste]) -> bool:
    """Whether "rates X highly" names a subject, though X is not one of the catalogue's names."""
    rated = [taste.subject.loose for taste in tastes if abs(taste.affinity) < 0.06]
    return any(not STYLE_WORDS.search(words) for words in rated)


def _plain_name(subject: Subject) -> str:
    return " ".join(subject.categories) or subject.brand or subject.label


def _jaccard(first: str, second: str) -> float:
    """The share of two texts' stems that they have in common, leaving out stop words."""
    a = set(stems(first)) - empty_stems()
    b = set(stems(second)) - empty_stems()
    if not a and not b:
        return float(first == second)
    return len(a & b) / len(a | b)
