"""Cues: the phrases, such as "loves" or "steers clear of", that give direction and strength."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from .words import lexicon, names_something, word_list, words

QUOTED = re.compile(r"“[^”]*”|\"[^\"]*\"")
_SENTENCE_START = re.compile(r"(?:^|[.!?;:]\s+|\n)\W*$")
_VERB_FOLLOWS = re.compile(
    r"(?:^|[.!?;:,]|\b(?:i|we|they|you|not|don't|doesn't|didn't|to|really|also|and|but|would|"
    r"can't|won't|couldn't|wouldn't|will|only|now|still|he|she|does|did|longer|just|more|"
    r"never|who|do|\w+ly|often|always|sometimes))\W*$",
    re.I,
)
_OPENING = re.compile(r"(?<![\w-])[a-zA-Z]{2}")
RELATIVE = re.compile(r"\b(?:that|which|who|whose|where|when|if|what|how)\b", re.I)
# A verb's pattern also fits these nouns: that for "hate" and "hating" fits "hat".
_NOT_VERBS = ("hat", "hats")
MASK = "\ue000"

_PRONOUN = r"(?:me|my|him|his|her|them|their|us|our|you|your|its?|th(?:is|e) user|\w+sel(?:f|ves))"
_PERSON = re.compile(_PRONOUN, re.I)
_THEME = re.compile(r"(?:(?:,| and| or) [a-z]+)* themes\b")
_LINK = re.compile(r"\b(?:is|are|was|were|\w+n't|finds?|considers?|thinks?|it|them)\b", re.I)
_NEXT_WORDS = re.compile(r"[^.;:!?]*?(?=$|[.;:!?]|\b(?:but|to|for|and|in)\b|, \w+s\b)")
_MIN_VALENCE = 1.0  # on VADER's scale, from -4 to 4


@dataclass(frozen=True, slots=True)
class Cue:
    """A phrase found in a text, with its effect on choices (`affinity`) and ratings (`liking`).

    Its `kind` is `act` ("watches"), `verdict` ("is dull"), or empty for an attitude ("loves").
    """

    start: int
    end: int
    affinity: float
    liking: float
    opposite: str
    kind: str = ""


def masked(text: str) -> str:
    """The text at the same length, with quotations blanked: a title holds no cue."""
    return QUOTED.sub(lambda m: MASK * len(m[0]), text.replace("’", "'"))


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
        pattern, rows = _table(opening[0].lower(), bool(_PERSON.match(text, opening.start())))
        match = pattern.match(text, opening.start()) if rows and opening.start() >= end else None
        if not match:
            continue
        start, end = match.span()
        word = match[0].lower()
        if is_name(text, start, end) and (found or word in word_list("ambiguous")):
            continue
        ambiguous = word in ("like", "stand", "handle", "bear", "mind") or (
            found and word in word_list("ambiguous")
        )
        if word in _NOT_VERBS or (ambiguous and not _VERB_FOLLOWS.search(text[:start])):
            continue
        cue = Cue(start, end, *rows[(match.lastindex or 1) - 1])
        if not _describes_subject(text, cue, found[-1] if found else None):
            found.append(cue)
    return found


def _describes_subject(text: str, cue: Cue, previous: Cue | None) -> bool:
    """As the second cue does in "loves terrible horror" and "likes tools that they can use"."""
    if not previous:
        praise = cue.kind == "verdict" and cue.affinity > 0 and " " not in text[cue.start : cue.end]
        return praise and cue.start > 0 and _is_attributive(text, cue, 0)
    if _THEME.match(text, cue.end) and not text[cue.start : cue.end].endswith("s"):
        return True
    if not cue.kind or previous.kind == "verdict":
        return False
    between = text[previous.end : cue.start]
    if RELATIVE.search(between) and not re.search(r"[,;.]|\b(?:but|than)\b", between):
        return True
    return cue.kind == "verdict" and _is_attributive(text, cue, previous.end)


def _is_attributive(text: str, cue: Cue, since: int) -> bool:
    following = _NEXT_WORDS.match(text, cue.end)
    named = following and any(map(names_something, words(following[0])))
    return bool(named) and not _LINK.search(text, since, cue.start)


@lru_cache(maxsize=2_000)
def _table(
    opening: str, pronoun: bool
) -> tuple[re.Pattern[str], list[tuple[float, float, str, str]]]:
    """The phrases that open with these two letters, or with a pronoun, the longest first."""
    phrases = [
        (phrase, (affinity, liking, opposite, "".join(kind)))
        for affinity, liking, opposite, group, *kind in lexicon()["cues"]
        for phrase in group.split("|")
        if phrase.startswith(opening) or (pronoun and phrase.startswith("~"))
    ]
    phrases.sort(key=lambda pair: -len(pair[0]))
    forms = (
        phrase.replace("*", "(?:e|es|s|ed|ing)?").replace(" ", r"[\s-]+").replace("~", _PRONOUN)
        for phrase, _ in phrases
    )
    pattern = re.compile(r"\b(?:" + "|".join(f"({form})" for form in forms) + r")(?![\w'-])", re.I)
    return pattern, [row for _, row in phrases]


def sentiment(said: str) -> int:
    """1 or -1 if all the words that are clearly positive or negative agree, or else 0.

    "Horror" and "murder" have sentiment of their own, so give only the words around a subject.
    """
    ignored = word_list("two_sided") | word_list("negators")
    valences = [_valences().get(word, 0.0) for word in words(said.lower()) if word not in ignored]
    signs = {1 if valence > 0 else -1 for valence in valences if abs(valence) >= _MIN_VALENCE}
    return signs.pop() if len(signs) == 1 else 0


@cache
def _valences() -> dict[str, float]:
    """VADER's words, and those of taste that it lacks or takes otherwise."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    own = dict.fromkeys(word_list("praise"), 2.0) | dict.fromkeys(word_list("scorn"), -2.0)
    return dict(SentimentIntensityAnalyzer().lexicon) | own
