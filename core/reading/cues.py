"""Cues: the phrases, such as "loves" or "steers clear of", that give direction and strength."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from .words import lexicon, names_something, word_list, words

_QUOTED = re.compile(r"“[^”]*”|\"[^\"]*\"")
_SENTENCE_START = re.compile(r"(?:^|[.!?;:]\s+|\n)\W*$")
_VERB_FOLLOWS = re.compile(
    r"(?:^|[.!?;:,]|\b(?:i|we|they|you|not|don't|doesn't|didn't|to|really|also|and|but|would|"
    r"never|who|do|\w+ly|often|always|sometimes))\W*$",
    re.I,
)
_OPENING = re.compile(r"\b[a-zA-Z]{2}")
MASK = "\ue000"

# Where a clause with no known phrase may carry its sentiment.
_VERBS = (
    r"is|are|was|were|makes?|feels?|seems?|leaves?|sounds?|tends? to|gets?|gives?|receives?|earns?|"
    r"ranks?|comes? across|proves?"
)
# "Horror makes him miserable"
_AFTER = re.compile(rf"(?<=\w) (?:{_VERBS})\b.*")
# "Reacts badly to horror": a verb, at least one more word, and the last preposition after them.
_BEFORE = re.compile(
    r"\s*(?:(?:the|this) \w+ |i |they )?(?:\w+ly )?(?:am|are|have|[a-z]+s)(?: [\w'-]+){1,6} "
    r"(?:to|towards?|on|about|with|of|for|by|at|when|during)\b",
    re.I,
)
# "Finds horror dreary"
_FINDS = re.compile(
    r"\b(?:finds?|considers?|deems?) .+?( (?:too |rather |quite )?[a-z]+)\W*$", re.I
)
_COLD = re.compile(r"\b(?:cold|cool|asleep|unmoved|bottom|nightmares?)\b")
_MIN_SENTIMENT = 0.25


@dataclass(frozen=True, slots=True)
class Cue:
    """A phrase found in a text, with its effect on choices (`affinity`) and ratings (`liking`)."""

    start: int
    end: int
    affinity: float
    liking: float
    opposite: str


def masked(text: str) -> str:
    """The text at the same length, with quotations blanked: a title holds no cue."""
    return _QUOTED.sub(lambda m: MASK * len(m[0]), text.replace("’", "'"))


def is_name(text: str, start: int, end: int) -> bool:
    """Whether a word is capitalised in mid-sentence, as in "Drawn to Love Stories"."""
    return (
        text[start].isupper()
        and not text[start:end].isupper()
        and not _SENTENCE_START.search(text[:start])
    )


def find_cues(text: str) -> list[Cue]:
    """The cues of a masked text, in order."""
    found: list[Cue] = []
    end = 0
    for opening in _OPENING.finditer(text):
        pattern, rows = _table(opening[0].lower())
        match = pattern.match(text, opening.start()) if rows and opening.start() >= end else None
        if not match:
            continue
        start, end = match.span()
        word = match[0].lower()
        if is_name(text, start, end) and (found or word in word_list("ambiguous")):
            continue
        ambiguous = word == "like" or (found and word in word_list("ambiguous"))
        # The pattern for "hate" and "hating" also fits "hat" and "hats".
        if word in ("hat", "hats") or (ambiguous and not _VERB_FOLLOWS.search(text[:start])):
            continue
        found.append(Cue(start, end, *rows[(match.lastindex or 1) - 1]))
    return found


@lru_cache(maxsize=2_000)
def _table(opening: str) -> tuple[re.Pattern[str], list[tuple[float, float, str]]]:
    """The phrases that open with these two letters, the longest first."""
    phrases = [
        (phrase, (affinity, liking, opposite))
        for affinity, liking, opposite, group in lexicon()["cues"]
        for phrase in group.split("|")
        if phrase.startswith(opening)
    ]
    phrases.sort(key=lambda pair: -len(pair[0]))
    forms = (p.replace("*", "(?:e|es|s|ed|ing)?").replace(" ", r"[\s-]+") for p, _ in phrases)
    pattern = re.compile(r"\b(?:" + "|".join(f"({form})" for form in forms) + r")(?![\w'-])", re.I)
    return pattern, [row for _, row in phrases]


def sentiment_cues(mask: str, start: int, end: int) -> list[Cue]:
    """For a clause with no known phrase: the words that VADER finds clearly positive or negative.

    "Horror" and "murder" have sentiment of their own, so only words around the subject are scored.
    """
    spans = []
    if before := _BEFORE.match(mask, start, end):
        spans.append(before.span())
    if finds := _FINDS.search(mask, start, end):
        spans.append(finds.span(1))
    after = _AFTER.search(mask, start, end)
    if after and any(map(names_something, words(mask[start : after.start()]))):
        spans.append(after.span())
    for left, right in spans:
        said = mask[left:right]
        sentiment = -0.5 if _COLD.search(said) else _vader().polarity_scores(said)["compound"]
        if abs(sentiment) >= _MIN_SENTIMENT:
            return [Cue(left, right, *((0.32, 0.6) if sentiment > 0 else (-0.55, -0.6)), "")]
    return []


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
