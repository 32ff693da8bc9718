"""The feeling of a clause in which no known phrase occurs, from VADER's lexicon.

"Horror" and "murder" have tones of their own, so only the words around the subject are weighed.
"""

import re
from functools import cache
from typing import Any

from .cues import Cue
from .words import names_something, words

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
_CLEAR = 0.25


def tone_cues(mask: str, start: int, end: int) -> list[Cue]:
    """The words that carry the clause's feeling, if they clearly have one."""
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
        feeling = -0.5 if _COLD.search(said) else _vader().polarity_scores(said)["compound"]
        if abs(feeling) >= _CLEAR:
            return [Cue(left, right, *((0.32, 0.6) if feeling > 0 else (-0.55, -0.6)), "")]
    return []


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
