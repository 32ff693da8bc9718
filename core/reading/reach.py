"""Decides which subjects of a list a stance's direction surely reaches.

In "hates horror and war films" it reaches both. In "no horror, comedy" or "loves comedy and bins
horror" it may not, so the second subject is left out and the reading says so. The catalogue's
vocabulary helps to tell which words are nouns.
"""

import re

from .grammar.attitudes import Stance
from .grammar.cues import sentiment
from .grounding import Entry
from .matching import Matcher
from .subjects import Subject
from .vocabulary import Vocabulary
from .words import stem, stems, stems_of, words

_VERB = re.compile(r"[a-z]+[^\Wsu']s")
_PREPOSITION = re.compile(r"\b(?:to|towards?|on|about|with|of|for|by|at|from|in|set|like)\b", re.I)
_CONJUNCTION = re.compile(r"\b(?:and|n?or|plus)\b")
# Opens a part that only says more about the one before: "horror, especially slashers".
_ELABORATION = re.compile(
    r"\b(?:especially|particularly|specifically|notably|including|such|even|"
    r"which|that|who|whose|where|when|with|from|by|in|of|like)\b"
)
_PLURAL_MODIFIERS = ("sports", "christmas", "arts", "comics", "awards", "series")
_COMMON = 8  # a word in this many titles is taken for a noun


def reached(stance: Stance, entries: list[Entry], matcher: Matcher) -> list[Subject]:
    """Return the subjects to which the stance can be applied with confidence."""
    subjects = [entry.subject for entry in entries]
    if stance.assumed:
        if any(_is_sentence(subject, matcher.vocabulary) for subject in subjects):
            return []
        return [subject for subject in subjects if matcher.knows(subject)]

    commas = _open_commas(entries)
    if commas and stance.trails:
        return []
    sure = subjects[:1]
    for n, subject in enumerate(subjects[1:], 1):
        if n in commas and (stance.denied or not _is_bare(entries[n])):
            continue
        if subject.categories and _may_hide_a_verb(subject, matcher.vocabulary):
            continue
        sure.append(subject)
    return sure


def _open_commas(entries: list[Entry]) -> list[int]:
    """The places of the subjects that nothing but a comma joins to those before.

    A later "and" closes a list. A comma after an adjective ("slow, quiet dramas") makes none.
    """
    places: list[int] = []
    for n, entry in enumerate(entries[1:], 1):
        if _ELABORATION.search(entry.link):
            break
        if _CONJUNCTION.search(entry.link):
            places.clear()
        elif "," in entry.link and not _is_adjective(entries[n - 1].subject):
            places.append(n)
    return places


def _is_adjective(subject: Subject) -> bool:
    named = subject.categories or subject.brand or subject.example or subject.phrase
    return not named and len(words(subject.label)) <= 2 and not subject.label.endswith("s")


def _is_bare(entry: Entry) -> bool:
    """Whether a part of a list is a name and no more, so that it can hold no attitude."""
    alone = not entry.subject.loose or len(words(entry.subject.label)) == 1
    return alone and entry.link == "," and stems_of("generic").issuperset(stems(entry.tail))


def _may_hide_a_verb(subject: Subject, vocabulary: Vocabulary) -> bool:
    """Whether an unknown word before or after a category may be said of it: "horror blows"."""
    last = (words(subject.label) or [""])[-1]
    is_verdict = last in subject.loose.split() and bool(sentiment(last))
    return is_verdict or _opens_with_verb(subject, vocabulary)


def _opens_with_verb(subject: Subject, vocabulary: Vocabulary) -> bool:
    first, *others = words(subject.label) or [""]
    if not (others and first in subject.loose.split() and _VERB.fullmatch(first.lower())):
        return False
    if _PREPOSITION.fullmatch(others[0]):
        return _is_rare(first, vocabulary)
    return stem(first) not in stems_of("people") and first.lower() not in _PLURAL_MODIFIERS


def _is_sentence(subject: Subject, vocabulary: Vocabulary) -> bool:
    """Whether a subject's words are more than a noun phrase.

    A noun phrase ends on what it names, or goes on from there with a preposition.
    """
    if _opens_with_verb(subject, vocabulary):
        return True
    if subject == Subject(loose=subject.loose) or subject.example:
        return False
    head, *tail = _PREPOSITION.split(subject.label, maxsplit=1)
    last = (words(head) or [""])[-1]
    noun = not sentiment(last) and (last.endswith("s") or not _is_rare(last, vocabulary))
    return last in subject.loose.split() and (bool(tail) or not noun)


def _is_rare(word: str, vocabulary: Vocabulary) -> bool:
    return len(vocabulary.terms.get(stem(word), ())) < _COMMON
