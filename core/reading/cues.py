"""The phrases that give a trait its direction and strength."""

import re
from dataclasses import dataclass
from functools import lru_cache

from .words import word_list, wording

_QUOTED = re.compile(r"“[^”]*”|\"[^\"]*\"")
_SENTENCE_START = re.compile(r"(?:^|[.!?;:]\s+|\n)\W*$")
_VERB_FOLLOWS = re.compile(
    r"(?:^|[.!?;:,]|\b(?:i|we|they|you|not|don't|doesn't|didn't|to|really|also|and|but|would|"
    r"never|who|do|\w+ly|often|always|sometimes))\W*$",
    re.I,
)
_OPENING = re.compile(r"\b[a-zA-Z]{2}")
MASK = "\ue000"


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
        doubtful = word == "like" or (found and word in word_list("ambiguous"))
        if word in ("hat", "hats") or (doubtful and not _VERB_FOLLOWS.search(text[:start])):
            continue
        found.append(Cue(start, end, *rows[(match.lastindex or 1) - 1]))
    return found


@lru_cache(maxsize=2_000)
def _table(opening: str) -> tuple[re.Pattern[str], list[tuple[float, float, str]]]:
    """The phrases that open with these two letters, the longest first."""
    phrases = [
        (phrase, (affinity, liking, opposite))
        for affinity, liking, opposite, group in wording()["cues"]
        for phrase in group.split("|")
        if phrase.startswith(opening)
    ]
    phrases.sort(key=lambda pair: -len(pair[0]))
    forms = (p.replace("*", "(?:e|es|s|ed|ing)?").replace(" ", r"[\s-]+") for p, _ in phrases)
    pattern = re.compile(r"\b(?:" + "|".join(f"({form})" for form in forms) + r")(?![\w'-])", re.I)
    return pattern, [row for _, row in phrases]
