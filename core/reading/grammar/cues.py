"""Finds cues: the phrases, such as "loves" or "steers clear of", that state an attitude.

The phrases and their strengths are listed in `data/embedded/wording.json`.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from ..words import lexicon, names_something, word_list, words

QUOTED = re.compile(r"“[^”]*”|\"[^\"]*\"")
_SENTENCE_START = re.compile(r"(?:^|[.!?;:]\s+|\n)\W*$")
# Text after which an ambiguous word is a verb: "I like", but not "films like".
_VERB_FOLLOWS = re.compile(
    r"(?:^|[.!?;:,]|\b(?:i|we|they|you|not|don't|doesn't|didn't|to|really|also|and|but|would|"
    r"can't|won't|couldn't|wouldn't|will|only|now|still|he|she|does|did|longer|just|more|"
    r"never|who|do|\w+ly|often|always|sometimes))\W*$",
    re.I,
)
_OPENING = re.compile(r"(?<![\w-])[a-zA-Z]{2}")
# A word that opens a relative or other subordinate clause.
RELATIVE = re.compile(r"\b(?:that|which|who|whose|where|when|if|what|how)\b", re.I)
# A verb's pattern also fits these nouns: that for "hate" and "hating" fits "hat".
_NOT_VERBS = ("hat", "hats")
_ALWAYS_AMBIGUOUS = ("like", "stand", "handle", "bear", "mind")
MASK = "\ue000"  # a private-use character, which stands for each character of a quotation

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
    """Replace each quotation by as many `MASK` characters, so that no title is read as a cue."""
    return QUOTED.sub(lambda m: MASK * len(m[0]), text.replace("’", "'"))


def is_name(text: str, start: int, end: int) -> bool:
    """Whether a word is capitalised in mid-sentence, as in "Drawn to Love Stories"."""
    return (
        text[start].isupper()
        and not text[start:end].isupper()
        and not _SENTENCE_START.search(text[:start])
    )


def find_cues(text: str) -> list[Cue]:
    """Return the cues of a masked text, in order."""
    found: list[Cue] = []
    end = 0
    for opening in _OPENING.finditer(text):
        if opening.start() < end:
            continue
        is_pronoun = bool(_PERSON.match(text, opening.start()))
        pattern, meanings = _phrases_opening_with(opening[0].lower(), is_pronoun)
        match = pattern.match(text, opening.start()) if meanings else None
        if not match:
            continue
        start, end = match.span()
        word = match[0].lower()
        if is_name(text, start, end) and (found or word in word_list("ambiguous")):
            continue
        ambiguous = word in _ALWAYS_AMBIGUOUS or (found and word in word_list("ambiguous"))
        if word in _NOT_VERBS or (ambiguous and not _VERB_FOLLOWS.search(text[:start])):
            continue
        cue = Cue(start, end, *meanings[(match.lastindex or 1) - 1])
        previous = found[-1] if found else None
        if not _describes_subject(text, cue, previous):
            found.append(cue)
    return found


def _describes_subject(text: str, cue: Cue, previous: Cue | None) -> bool:
    """Whether a cue only describes the subject, as "terrible" does in "loves terrible horror"."""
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
    """Whether a cue is an adjective before its noun, with no linking verb from `since` up to it."""
    following = _NEXT_WORDS.match(text, cue.end)
    named = following and any(map(names_something, words(following[0])))
    return bool(named) and not _LINK.search(text, since, cue.start)


@lru_cache(maxsize=2_000)
def _phrases_opening_with(
    letters: str, is_pronoun: bool
) -> tuple[re.Pattern[str], list[tuple[float, float, str, str]]]:
    """A pattern for the cues that open with these two letters, and the meaning of each group.

    A meaning is a cue's affinity, liking, opposite and kind. Longer phrases are tried first. In
    the lexicon, "*" stands for a verb's ending and "~" for a pronoun.
    """
    phrases = []
    for affinity, liking, opposite, synonyms, *kind in lexicon()["cues"]:
        for phrase in synonyms.split("|"):
            if phrase.startswith(letters) or (is_pronoun and phrase.startswith("~")):
                phrases.append((phrase, (affinity, liking, opposite, "".join(kind))))
    phrases.sort(key=lambda pair: -len(pair[0]))
    forms = (
        phrase.replace("*", "(?:e|es|s|ed|ing)?").replace(" ", r"[\s-]+").replace("~", _PRONOUN)
        for phrase, _ in phrases
    )
    pattern = re.compile(r"\b(?:" + "|".join(f"({form})" for form in forms) + r")(?![\w'-])", re.I)
    return pattern, [meaning for _, meaning in phrases]


def sentiment(text: str) -> int:
    """Return 1 if the words are positive, -1 if they are negative, and 0 if neutral or mixed.

    "Horror" and "murder" have a sentiment of their own, so pass only the words around a subject.
    """
    ignored = word_list("two_sided") | word_list("negators")
    valences = [_valences().get(word, 0.0) for word in words(text.lower()) if word not in ignored]
    signs = {1 if valence > 0 else -1 for valence in valences if abs(valence) >= _MIN_VALENCE}
    return signs.pop() if len(signs) == 1 else 0


@cache
def _valences() -> dict[str, float]:
    """The VADER sentiment lexicon, with words of taste that it lacks or scores differently."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    own = dict.fromkeys(word_list("praise"), 2.0) | dict.fromkeys(word_list("scorn"), -2.0)
    return dict(SentimentIntensityAnalyzer().lexicon) | own
