"""Tells a bare subject ("dark horror") from a sentence with an unknown verb ("bins horror").

The parser finds no cue in either, and would take both as a mild liking. The catalogue's vocabulary
helps to tell which words are nouns.
"""

import re

from .grammar.attitudes import Stance
from .grammar.cues import sentiment
from .subjects import Subject
from .vocabulary import Vocabulary
from .words import stem, stems_of, words

_VERB = re.compile(r"[a-z]+[^\Wsu']s")
_PREPOSITION = re.compile(r"\b(?:to|towards?|on|about|with|of|for|by|at|from|in|set|like)\b", re.I)
_PLURAL_MODIFIERS = ("sports", "christmas", "arts", "comics", "awards", "series")
_COMMON = 8  # a word in this many titles is taken for a noun


def hides_a_verb(stance: Stance, subjects: list[Subject], n: int, vocabulary: Vocabulary) -> bool:
    """Whether the nth subject of a stance may hold an unknown verb that changes its direction."""
    if stance.assumed:
        return any(_is_sentence(subject, vocabulary) for subject in subjects)
    subject = subjects[n]
    return n > 0 and bool(subject.categories) and _opens_with_verb(subject, vocabulary)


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
