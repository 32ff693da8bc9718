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

_SAMPLE = 400
_TITLES_NEEDED = 5
_ALIKE = 0.33
_HASHED = 1024
_SAME_MEANING = 0.75
_QUALIFIES = r"with|without|about|featuring|that|which|whose|set|from|by|unless|when|if"
_OF_RATING = re.compile(r"\b(?:with|by) [\w -]*(?:ratings?|scores?|marks|stars)\b", re.I)


@dataclass(frozen=True, slots=True)
class Claim:
    """`affinity` is how much such items are sought, and `liking` how they are rated (-1 to 1).

    A claim is `exact` if the catalogue has a name for each of its `subjects`. One such as
    "psychological thrillers" is narrower than any name. `direction` is 0 where it is unclear, and
    `doubt` says why the text was not understood in full, if it was not.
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
        return bool(self.subjects) and not any(s.loose or s.example for s in self.subjects)

    @property
    def examples(self) -> list[str]:
        return [subject.example for subject in self.subjects if subject.example]

    def opposes(self, other: "Claim") -> bool:
        """Whether the stances are opposite, whatever their subjects."""
        if self.style and other.style:
            ours, theirs = self.style, other.style
            return ours.generosity * theirs.generosity < 0 or ours.spread * theirs.spread < 0
        # Choosing something often and rating it low is a habit, not a contradiction.
        return self.direction * other.direction < 0 and (
            self.liking * other.liking < -0.02 or self.affinity * other.affinity < -0.02
        )


class ClaimReader:
    """Reads traits as claims, and compares them with events and with each other."""

    def __init__(self, reader: TraitReader) -> None:
        self.catalogue, self._reader, self._embedder = reader.catalogue, reader, reader.embedder
        self.claim = lru_cache(maxsize=20_000)(self._claim)
        self.usual_share = lru_cache(maxsize=20_000)(self._usual_share)

    @property
    def has_embeddings(self) -> bool:
        return self._embedder is not None

    def checkable(self, claim: Claim) -> Claim | None:
        """The claim, about only those of its subjects that an item's fields can show, if any.

        Nothing shows which dramas are "bleak", and dramas in general can't refute a claim on those.
        """
        find = self._reader.matcher.knowledge.find
        shown = tuple(s for s in claim.subjects if (find(s.example) if s.example else not s.loose))
        if not (shown or claim.doubt) and all(map(self._is_in_titles, claim.subjects)):
            shown = claim.subjects
        return _narrowed(claim, shown)

    def kinds(self, claim: Claim) -> Claim | None:
        """The claim, about any category or brand that it names. A "bleak drama" is a drama."""
        names = [Subject(categories=(n,), label=n) for s in claim.subjects for n in s.categories]
        names += [Subject(brand=s.brand, label=s.brand) for s in claim.subjects if s.brand]
        return _narrowed(claim, tuple(dict.fromkeys(names)))

    def doubt(self, claim: Claim) -> str:
        """Why the claim cannot be held against events. Empty if it can."""
        if claim.doubt:
            return claim.doubt
        if style := claim.style:
            stated = self.catalogue.scale and (style.usual is not None or style.generosity)
            return "" if stated else "Of a way of rating, the free checks can test only the level."
        checked = self.checkable(claim)
        left = [s.label for s in claim.subjects if not (checked and s in checked.subjects)]
        return f"The free checks cannot tell which items are “{', '.join(left)}”." if left else ""

    def about(self, claim: Claim, events: Sequence[Event], least: float = 0.5) -> list[Event]:
        """The events whose item is what the claim is about, to at least that degree."""
        degrees = self._degrees(claim, [event.item for event in events])
        return [event for event, degree in zip(events, degrees, strict=True) if degree >= least]

    def same_subject(self, first: Claim, second: Claim, *, broadly: bool = False) -> bool:
        """`broadly`, two kinds of thriller are the same subject."""
        if first.style or second.style:
            return bool(first.style and second.style and first.style.aspect == second.style.aspect)
        ours, theirs = ({broad(s) if broadly else s for s in c.subjects} for c in (first, second))
        if ours & theirs:
            return True
        if first.examples or second.examples:
            return False
        if first.exact or second.exact or _all_names(first) != _all_names(second):
            return False
        one, other = self.vectors([loose_words(first), loose_words(second)])
        return float(one @ other) >= _SAME_MEANING

    def echoed(self, text: str, others: Sequence[str]) -> bool:
        """Whether any of the other texts says much the same."""
        claim = self.claim(text)
        return any(
            claim.direction * other.direction >= 0
            and not claim.opposes(other)
            and (self.same_subject(claim, other, broadly=True) or self._neighbours(claim, other))
            for other in map(self.claim, others)
        )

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
        reading = self._reader.read(text)
        doubt = (
            "" if reading.understood else "The free checks did not understand all of its wording."
        )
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
        """Whether they name alike titles, as two builds do that pick examples of one taste."""
        if not (first.examples and second.examples):
            return False
        items = list(filter(None, map(self._reader.matcher.knowledge.find, second.examples)))
        return bool((self._degrees(first, items) >= _ALIKE).any())

    def _is_in_titles(self, subject: Subject) -> bool:
        """Without categories, a kind of item is known by the titles that spell it out."""
        if self.catalogue.top_categories or subject != Subject(loose=subject.loose):
            return False
        wanted = set(stems(subject.loose))
        return sum(wanted <= title for title in self._titles) >= _TITLES_NEEDED

    @cached_property
    def _titles(self) -> list[set[str]]:
        return [set(stems(item.title)) for item in self._large_sample]

    def _degrees(self, claim: Claim, items: Sequence[Item]) -> np.ndarray:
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
    """The subject without its loose words, if it has more: "gripping thrillers" are thrillers."""
    named = replace(subject, loose="")
    return subject if named == Subject() else named


def _names(subject: Subject) -> list[str]:
    return [name for name in (*subject.categories, subject.brand) if name]


def _all_names(claim: Claim) -> set[str]:
    return {name for subject in claim.subjects for name in _names(subject)}


def _naming(subject: Subject) -> re.Pattern[str]:
    """Where a text names the subject's categories or brand, in the singular or the plural."""
    roots = (re.sub(r"(?:ies|y|s)$", "", name) for name in _names(subject))
    spelt = (r"\W+".join(map(re.escape, re.findall(r"\w+", root))) for root in roots)
    return re.compile(rf"\b(?:{'|'.join(spelt)})\w*", re.I)


def _without_stray_words(subject: Subject, text: str) -> Subject:
    """Loose words narrow a named subject only where they qualify it.

    They do in "likes gory horror" and in "horror with a twist", not in "a devoted fan of horror".
    """
    if subject.example:  # in "crime like “Fargo”", the category only describes the title
        return Subject(example=subject.example, label=f"items like “{subject.example}”")
    if not (subject.loose and _names(subject)):
        return subject
    text, loose = _OF_RATING.sub("", text), set(subject.loose.casefold().split())
    if not (found := _naming(subject).search(text)):
        return subject
    before = re.findall(r"[\w-]+", text[: found.start()].casefold())
    is_verb = len(before) == 1 and before[0].endswith("s")
    after = re.match(rf"(?: \w+)?,? (?:only )?(?:{_QUALIFIES})\b(.*)", text[found.end() :])
    qualifiers = re.findall(
        r"\w+", " ".join([*before[-1:] * (not is_verb), after[1] if after else ""])
    )
    if loose & {word.casefold() for word in qualifiers}:
        return subject
    return replace(subject, loose="", label=" with ".join(_names(subject)))


def loose_words(claim: Claim) -> str:
    """Without any shared category, which would make all its kinds look alike."""
    return " ".join(subject.loose for subject in claim.subjects).strip() or claim.label
