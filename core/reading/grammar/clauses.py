"""Cuts a trait into clauses that hold one attitude each, and notes the word that links them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from ..words import names_something, word_list, words
from .cues import MASK, RELATIVE, Cue, find_cues, masked
from .limits import STAR

# Connectives, by what they introduce. "less-than" is how `paraphrase` writes "not as much as".
EXCEPTIONS = ("except", "unless", "apart from", "other than", "without", "with no")
COMPARISONS = (
    "rather than",
    "instead of",
    "ahead of",
    "at the expense of",
    "in place of",
    "as opposed to",
    "less-than",
    "than",
)
REASONS = ("because", "since")
# The end of a sentence, a connective (group 1), or a comma or "and" before a change of direction.
_BREAK = re.compile(
    r"[;!?\n]|(?<!\b[A-Z])(?<!\b[DMS][rt])\.(?=\s|$)|"
    r"\b(but|however|[Aa]lthough|though|yet|whereas|[Ww]hile|until|"
    + "|".join((*EXCEPTIONS, *COMPARISONS))
    + r"|because|(?<!has )(?<!have )since(?! \d))\b|"
    r"(?:,|\band)\s*(?=(?:just |and |\w+ly )?"
    r"(?:not|never|no|now|nowadays|these days|still|i'm|he's|she's|they're)\b)"
)
_CONJUNCTION = re.compile(r",|\b(?:and|or|so|then)\b")
_SEPARATOR = re.compile(r"(?:,? ?(?:\b(?:and|or|plus)\b|&)|,|(?<= )/) ?")
# Sets a part of a list apart from what went before: "no horror, only comedy".
_HOW_MUCH = "only|just|always|often|usually|mostly|mainly|more|lots"
QUANTIFIER = re.compile(rf"\W*(?:{_HOW_MUCH})\b(?!-)", re.I)
# Two parts with the comma left out: "less horror more comedy". Group 1 is the space between.
_RUN_ON = re.compile(
    rf"\W*(?:no|not|never|less|fewer|{_HOW_MUCH}) (?:[\w-]+ )??[\w-]+( )"
    rf"(?:no|not|never|less|fewer|{_HOW_MUCH}) \w",
    re.I,
)
# The "over" or "to" in "prefers comedy to horror" (group 1), or a lone "over" (group 2).
_PREFERS = re.compile(
    r"\b(?:prefer\w*|favou?rs?)\b(?!\s+(?:not\s+)?to\b).+?\b(over|to)\b(?! \W?\d)|"
    r"(?<=\w )(?<!all )(?<!walk )(?<!crawl )(over)\b(?! \W?\d| (?:the|time|and))",
    re.I,
)
_RATING_VERB = re.compile(r"\b(?:rates?|rating|gives?|giving)(?= )")
# "Rates horror highly" (the group `adverb`), or "gives horror low marks" (`adjective`).
RATING_PHRASE = re.compile(
    r"\b(?:rat(?:e|es|ed|ing)|scores?|marks(?! down))\b[^;.]*?\b"
    r"(?P<adverb>highly|higher|high|generously|well|"
    r"favou?rably|positively|lower|low|poorly|harshly|down|badly|unfavou?rably|negatively|"
    r"(?:above|below)(?=[ -][\w' ]*(?:average|usual|mean)))\b(?![ -](?:above|below))|"
    r"\b(?P<adjective>higher|high|top|full|good|lower|low|poor|bad)\s+(?:ratings|marks|scores)\b",
    re.I,
)
# The verb between a subject and what is said of it: "Horror makes him miserable".
LINKING_VERB = re.compile(
    r"(?<=[\w\ue000] )(?:is|are|was|were|isn't|aren't|makes?|feels?|seems?|leaves?|sounds?|"
    r"tends? to|gets?|gives?|receives?|earns?|ranks?|comes? across|proves?|has|have|do|does|"
    r"doesn't|don't|can|can't|will|should|puts?|keeps?|brings?|never|always|just)\b"
)


_Cut = tuple[int, int, str]  # the start and end of what lies between two clauses, and its word


@dataclass(frozen=True, slots=True)
class Clause:
    """A part of a trait that holds at most one attitude.

    `mask` is `text` with its quotations masked, and the positions of `cues` refer to it.
    `connective` is the word that introduces the clause, such as "but". It is "." at the start of
    a sentence, and empty after a comma or an "and".
    """

    text: str
    mask: str
    cues: tuple[Cue, ...]
    connective: str


@lru_cache(maxsize=20_000)
def has_subject(text: str) -> bool:
    """Whether the text names anything: a title, a price, a rating limit or a content word."""
    if any(sign in text for sign in (MASK, "“", STAR, "$", "€", "£")):
        return True
    return any(map(names_something, words(text)))


def rating_word_group(phrase: re.Match[str]) -> str:
    """Name the group of a `RATING_PHRASE` match that holds the word for how high the rating is."""
    return "adverb" if phrase["adverb"] else "adjective"


def split_clauses(text: str) -> Iterator[Clause]:
    """Yield the clauses of a text, in order."""
    mask = masked(text)
    cues = find_cues(mask)
    cuts = _cuts_at_connectives(mask, cues)
    _cut_between_attitudes(mask, cues, cuts)
    _cut_lists(mask, cues, cuts)

    position = 0
    connective = "."
    for start, end, word in [*sorted(cuts), (len(mask), len(mask), "")]:
        if mask[position:start].strip(" ,"):
            own_cues = tuple(
                replace(cue, start=cue.start - position, end=cue.end - position)
                for cue in cues
                if position <= cue.start < start
            )
            yield Clause(text[position:start], mask[position:start], own_cues, connective)
            connective = ""
        position = max(position, end)
        connective = word or connective


def _cuts_at_connectives(mask: str, cues: list[Cue]) -> list[_Cut]:
    """Cut at punctuation, at connectives and in the middle of a preference, but never in a cue."""

    def is_in_cue(position: int) -> bool:
        return any(cue.start <= position < cue.end for cue in cues)

    cuts = []
    for match in _BREAK.finditer(mask):
        if is_in_cue(match.start()):
            continue
        if match[1]:
            connective = match[1].lower()
        elif match[0] in ".!?;\n":
            connective = "."
        else:
            connective = ""
        cuts.append((match.start(), match.end(), connective))

    for match in _PREFERS.finditer(mask):
        start, end = match.span(match.lastindex or 0)
        is_infinitive = match[1] == "to" and RELATIVE.search(match[0])
        already_cut = any(match.start() < cut[0] < end for cut in cuts)
        if not (is_in_cue(start) or is_infinitive or already_cut):
            cuts.append((start, end, "rather than"))
    return cuts


def _cut_between_attitudes(mask: str, cues: list[Cue], cuts: list[_Cut]) -> None:
    """Add a cut at the last conjunction between two attitudes: "likes A and B | and hates C"."""
    attitudes = [(cue.start, cue.end) for cue in cues]
    if cues and not cues[0].kind and re.search(r"\w\w(?:,| and) $", mask[: cues[0].start]):
        attitudes.append((0, 0))  # the text opens with a clause that has no cue
    attitudes += [phrase.span() for phrase in RATING_PHRASE.finditer(mask)]
    attitudes += [verb.span() for verb in _RATING_VERB.finditer(mask)]
    for verb in LINKING_VERB.finditer(mask):
        if not RELATIVE.search(mask, 0, verb.end()):
            attitudes.append(verb.span())

    for (_, left), (right, _) in pairwise(sorted(attitudes)):
        conjunctions = list(_CONJUNCTION.finditer(mask, left, max(left, right)))
        if conjunctions and not any(left <= cut[0] < right for cut in cuts):
            cuts.append((*conjunctions[-1].span(), ""))


def _cut_lists(mask: str, cues: list[Cue], cuts: list[_Cut]) -> None:
    """Add a cut before each part of a list that has a direction of its own.

    "Likes comedy | horror less so" is two clauses. "Comedy and horror are not for me" is one,
    because its first part has no direction, and the "and" joins it to the second.
    """
    for separator in _SEPARATOR.finditer(mask):
        start, end = separator.span()
        taken = [cut[:2] for cut in cuts] + [(cue.start, cue.end) for cue in cues]
        if any(left < end and start < right for left, right in taken):
            continue
        opening = max((cut[1] for cut in cuts if cut[1] <= start), default=0)
        close = min((cut[0] for cut in cuts if cut[0] >= end), default=len(mask))
        before = mask[opening:start]
        part = _SEPARATOR.split(mask[end:close])[0]
        if not (has_subject(before) and has_subject(part)) or RELATIVE.search(before):
            continue
        is_directed = _is_negated(before) or any(opening <= cue.start < start for cue in cues)
        stands_apart = is_directed or separator[0].strip() == ","
        opens_anew = QUANTIFIER.match(part) or _is_negated(part.split()[0])
        has_cue = any(end <= cue.start < end + len(part) for cue in cues)
        if opens_anew or (stands_apart and _is_negated(part)) or (is_directed and has_cue):
            cuts.append((start, end, ""))
    if not (cuts or cues) and (run_on := _RUN_ON.match(mask)):
        cuts.append((*run_on.span(1), ""))


def _is_negated(text: str) -> bool:
    """Whether a text has a negation, outside any relative clause or hyphenated word."""
    main_clause = re.sub(r"\w+-\w+", "", RELATIVE.split(text)[0])
    return not word_list("negators").isdisjoint(words(main_clause.lower()))
