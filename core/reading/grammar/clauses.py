"""Cuts a trait into clauses that hold one attitude each, and notes the word that links them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from .cues import RELATIVE, Cue, find_cues, masked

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


def rating_word_group(phrase: re.Match[str]) -> str:
    """Name the group of a `RATING_PHRASE` match that holds the word for how high the rating is."""
    return "adverb" if phrase["adverb"] else "adjective"


def split_clauses(text: str) -> Iterator[Clause]:
    """Yield the clauses of a text, in order."""
    mask = masked(text)
    cues = find_cues(mask)
    cuts = _cuts_at_connectives(mask, cues)
    _cut_between_attitudes(mask, cues, cuts)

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
