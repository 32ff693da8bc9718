"""What a trait claims, in terms that can be held against events and against other traits.

The `TraitReader` does the reading, whoever wrote the words. So a check costs nothing, and an LLM
never marks its own work.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np

from ...domain import Event, Item
from ...reading import Style, Subject, TraitReader, empty_stems, stems
from ...reading.vocabulary import main_title

_SAMPLE = 400
_TITLES_NEEDED = 5
_ALIKE = 0.33
_HASHED = 1024
_SAME_MEANING = 0.75
_QUALIFIES = r"with|without|about|featuring|that|which|whose|set|from|by|unless|when|if"
_OF_RATING = re.compile(r"\b(?:with|by) [\w -]*(?:ratings?|scores?|marks|stars)\b", re.I)


@dataclass(frozen=True, slots=True)
class Claim:
    """What a trait says: a stance towards some `subjects`, or a `style` of rating.

    `affinity` is how often such items are chosen, and `liking` how they are rated (-1 to 1).
    `direction` is 1 for, -1 against, and 0 where it is unclear. If the text was not understood in
    full, `doubt` says why.
    """

    text: str
    direction: int = 0
    affinity: float = 0.0
    liking: float = 0.0
    subjects: tuple[Subject, ...] = ()
    label: str = ""
    style: Style | None = None
    doubt: str = ""

    @property
    def exact(self) -> bool:
        """Whether the catalogue names every subject: "thrillers", but not "bleak thrillers"."""
        return bool(self.subjects) and not any(s.loose or s.example for s in self.subjects)

    @property
    def examples(self) -> list[str]:
        """The titles that the trait gives as examples."""
        return [subject.example for subject in self.subjects if subject.example]

    def opposes(self, other: "Claim") -> bool:
        """Tell whether the stances are opposite, whatever their subjects."""
        if self.style and other.style:
            ours = self.style
            theirs = other.style
            return ours.generosity * theirs.generosity < 0 or ours.spread * theirs.spread < 0
        # Choosing something often and rating it low is a habit, not a contradiction.
        return self.direction * other.direction < 0 and (
            self.liking * other.liking < -0.02 or self.affinity * other.affinity < -0.02
        )


class ClaimReader:
    """Reads traits as claims, and compares them with events and with each other."""

    def __init__(self, reader: TraitReader) -> None:
        self.catalogue = reader.catalogue
        self._reader = reader
        self._embedder = reader.embedder
        self.claim = lru_cache(maxsize=20_000)(self._claim)
        self.usual_share = lru_cache(maxsize=20_000)(self._usual_share)

    @property
    def has_embeddings(self) -> bool:
        """Whether the embedding model is available."""
        return self._embedder is not None

    def checkable(self, claim: Claim) -> Claim | None:
        """Narrow a claim to the subjects that an item's fields can show, or give None if none can.

        Nothing shows which dramas are "bleak", and dramas in general can't refute a claim on those.
        """
        shown = tuple(filter(self._is_in_fields, claim.subjects))
        if not (shown or claim.doubt) and all(map(self._is_in_titles, claim.subjects)):
            shown = claim.subjects
        return _narrowed(claim, shown)

    def kinds(self, claim: Claim) -> Claim | None:
        """Widen a claim to the categories and brands that it names: a "bleak drama" is a drama."""
        names = [Subject(categories=(n,), label=n) for s in claim.subjects for n in s.categories]
        names += [Subject(brand=s.brand, label=s.brand) for s in claim.subjects if s.brand]
        return _narrowed(claim, tuple(dict.fromkeys(names)))

    def doubt(self, claim: Claim) -> str:
        """Say why the claim cannot be checked against events, or return "" if it can."""
        if claim.doubt:
            return claim.doubt
        if style := claim.style:
            stated = self.catalogue.scale and (style.usual is not None or style.generosity)
            return "" if stated else "Of a way of rating, the free checks can test only the level."
        checked = self.checkable(claim)
        left = [s.label for s in claim.subjects if not (checked and s in checked.subjects)]
        return f"The free checks cannot tell which items are “{', '.join(left)}”." if left else ""

    def about(self, claim: Claim, events: Sequence[Event], least: float = 0.5) -> list[Event]:
        """Pick the events whose items match the claim's subjects by `least` or more (0 to 1)."""
        degrees = self._degrees(claim, [event.item for event in events])
        return [event for event, degree in zip(events, degrees, strict=True) if degree >= least]

    def praised(self, text: str, events: Sequence[Event]) -> list[Event]:
        """Pick the events whose titles a trait names with approval, in quotation marks or not.

        "Often picks films like “42”, but rates them low" approves of nothing.
        """
        tastes = self._reader.read(text).tastes
        blamed = {t.subject for t in tastes if t.affinity <= 0 or t.liking < 0}
        subjects = [taste.subject for taste in tastes if taste.subject not in blamed]
        return [e for e in events if any(self._is_named(subject, e.item) for subject in subjects)]

    def _is_named(self, subject: Subject, item: Item) -> bool:
        if subject.example:
            found = self._reader.matcher.knowledge.find(subject.example)
            return bool(found and (found.title, found.year) == (item.title, item.year))
        # Unquoted, a title shows by its capitals.
        title = main_title(item.title)
        in_words = title and (subject.loose or subject.phrase)
        return bool(in_words and re.search(rf"(?<!\w){re.escape(title)}(?!\w)", subject.label))

    def same_subject(self, first: Claim, second: Claim, *, broadly: bool = False) -> bool:
        """Tell whether two claims share a subject. If `broadly`, any two kinds of thriller do."""
        if first.style or second.style:
            return bool(first.style and second.style and first.style.aspect == second.style.aspect)
        ours = set(first.subjects)
        theirs = set(second.subjects)
        if broadly:
            ours = set(map(broad, ours))
            theirs = set(map(broad, theirs))
        if ours & theirs:
            return True
        if first.examples or second.examples:
            return False
        if first.exact or second.exact or _all_names(first) != _all_names(second):
            return False
        one, other = self.vectors([_loose_words(first), _loose_words(second)])
        return float(one @ other) >= _SAME_MEANING

    def echoed(self, text: str, others: Sequence[str]) -> bool:
        """Tell whether any of the other texts says much the same."""
        claim = self.claim(text)
        return any(
            claim.direction * other.direction >= 0
            and not claim.opposes(other)
            and (self.same_subject(claim, other, broadly=True) or self._neighbours(claim, other))
            for other in map(self.claim, others)
        )

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Embed texts as unit vectors: by the embedding model or, without it, by hashed words."""
        if self._embedder:
            return self._embedder.vectors(texts)
        counts = np.zeros((len(texts), _HASHED))
        for row, text in enumerate(texts):
            for stem in set(stems(text)) - empty_stems():
                counts[row, crc32(stem.encode(errors="replace")) % _HASHED] = 1
        return counts / np.maximum(np.linalg.norm(counts, axis=1, keepdims=True), 1)

    def _claim(self, text: str) -> Claim:
        """Read a trait as a claim. Where it has several stances, the first is the claim's."""
        reading = self._reader.read(text)
        doubt = ""
        if not reading.understood:
            doubt = "The free checks did not understand all of its wording."
        if reading.doubt and reading.subject and not (reading.tastes or reading.style):
            # Which way it leans is unknown, but the reader still names what it is about.
            named = (taste.subject for taste in self._reader.read(reading.subject).tastes)
            return Claim(text, subjects=tuple(filter(_names, named)), label=text, doubt=doubt)
        if not reading.tastes:
            return Claim(text, label=text, style=reading.style, doubt=doubt)
        first = reading.tastes[0]
        subjects = tuple(t.subject for t in reading.tastes if t.affinity == first.affinity)
        # In "often picks horror, but rates it low" the last word on the rating counts.
        liking = [t.liking for t in reading.tastes if t.subject == first.subject][-1]
        subjects = tuple(dict.fromkeys(_without_stray_words(s, text) for s in subjects))
        label = ", ".join(subject.label for subject in subjects) or reading.subject
        if reading.assumed and _names(first.subject):
            return Claim(text, subjects=subjects, label=label, doubt=doubt)
        return Claim(text, reading.direction, first.affinity, liking, subjects, label, doubt=doubt)

    def _neighbours(self, first: Claim, second: Claim) -> bool:
        """Tell whether two claims give similar titles as examples, and so describe one taste."""
        if not (first.examples and second.examples):
            return False
        items = list(filter(None, map(self._reader.matcher.knowledge.find, second.examples)))
        return bool((self._degrees(first, items) >= _ALIKE).any())

    def _is_in_fields(self, subject: Subject) -> bool:
        """Tell whether the subject is a title in the catalogue, or needs no free words."""
        if subject.example:
            return bool(self._reader.matcher.knowledge.find(subject.example))
        return not subject.loose

    def _is_in_titles(self, subject: Subject) -> bool:
        """Tell whether, in a catalogue without categories, enough titles name the subject."""
        if self.catalogue.top_categories or subject != Subject(loose=subject.loose):
            return False
        wanted = set(stems(subject.loose))
        return sum(wanted <= title for title in self._titles) >= _TITLES_NEEDED

    @cached_property
    def _titles(self) -> list[set[str]]:
        return [set(stems(item.title)) for item in self._large_sample]

    def _degrees(self, claim: Claim, items: Sequence[Item]) -> np.ndarray:
        """Score each item by how well it matches the best of the claim's subjects (0 to 1)."""
        rows = [self._reader.matcher.match(subject, items) for subject in claim.subjects]
        return np.max([[0.0] * len(items), *rows], axis=0)

    def _usual_share(self, claim: Claim) -> float:
        """The share of everybody's training events that the claim is about."""
        items = self._large_sample if claim.exact else self._small_sample
        weights = np.array([item.popularity or 1 for item in items])
        inside = self._degrees(claim, items) >= 0.5
        return float(weights[inside].sum() / max(weights.sum(), 1))

    @cached_property
    def _large_sample(self) -> Sequence[Item]:
        return self.catalogue.sample[:: max(1, len(self.catalogue.sample) // (5 * _SAMPLE))]

    @cached_property
    def _small_sample(self) -> Sequence[Item]:
        return self.catalogue.sample[:: max(1, len(self.catalogue.sample) // _SAMPLE)]


def _narrowed(claim: Claim, subjects: tuple[Subject, ...]) -> Claim | None:
    if not subjects:
        return None
    return replace(claim, subjects=subjects, label=", ".join(s.label for s in subjects))


def broad(subject: Subject) -> Subject:
    """Drop a subject's free words, unless it has no more: "gripping thrillers" are thrillers."""
    named = replace(subject, loose="")
    return subject if named == Subject() else named


def _names(subject: Subject) -> list[str]:
    return [name for name in (*subject.categories, subject.brand) if name]


def _all_names(claim: Claim) -> set[str]:
    return {name for subject in claim.subjects for name in _names(subject)}


def _naming(subject: Subject) -> re.Pattern[str]:
    """Make a pattern for the subject's categories or brand, in the singular or the plural."""
    roots = (re.sub(r"(?:ies|y|s)$", "", name) for name in _names(subject))
    spelt = (r"\W+".join(map(re.escape, re.findall(r"\w+", root))) for root in roots)
    return re.compile(rf"\b(?:{'|'.join(spelt)})\w*", re.I)


def _without_stray_words(subject: Subject, text: str) -> Subject:
    """Drop a named subject's free words, unless they qualify it in the text.

    They do in "likes gory horror" and in "horror with a twist", not in "a devoted fan of horror".
    """
    if subject.example:  # in "crime like “Fargo”", the category only describes the title
        return Subject(example=subject.example, label=f"items like “{subject.example}”")
    if not (subject.loose and _names(subject)):
        return subject
    text = _OF_RATING.sub("", text)
    loose = set(subject.loose.casefold().split())
    found = _naming(subject).search(text)
    if not found:
        return subject
    before = re.findall(r"[\w-]+", text[: found.start()].casefold())
    is_verb = len(before) == 1 and before[0].endswith("s")
    after = re.match(rf"(?: \w+)?,? (?:only )?(?:{_QUALIFIES})\b(.*)", text[found.end() :])
    qualifiers = []
    if before and not is_verb:
        qualifiers += re.findall(r"\w+", before[-1])
    if after:
        qualifiers += re.findall(r"\w+", after[1])
    if loose & {word.casefold() for word in qualifiers}:
        return subject
    return replace(subject, loose="", label=" with ".join(_names(subject)))


def _loose_words(claim: Claim) -> str:
    """Give a claim's free words alone: a shared category would make all its kinds look alike."""
    return " ".join(subject.loose for subject in claim.subjects).strip() or claim.label
