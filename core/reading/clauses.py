"""Cutting a trait into clauses that each hold one attitude, and how each hangs on the last."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from .cues import RELATIVE, Cue, find_cues, masked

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
_BREAK = re.compile(
    r"[;!?\n]|(?<!\b[A-Z])(?<!\b[DMS][rt])\.(?=\s|$)|"
    r"\b(but|however|[Aa]lthough|though|yet|whereas|[Ww]hile|until|"
    + "|".join((*EXCEPTIONS, *COMPARISONS))
    + r"|because|(?<!has )(?<!have )since(?! \d))\b|"
    r"(?:,|\band)\s*(?=(?:just |and |\w+ly )?"
    r"(?:not|never|no|now|nowadays|these days|still|i'm|he's|she's|they're)\b)"
)
_CONJUNCTION = re.compile(r",|\b(?:and|or|so|then)\b")
_PREFERS = re.compile(
    r"\b(?:prefer\w*|favou?rs?)\b(?!\s+(?:not\s+)?to\b).+?\b(over|to)\b(?! \W?\d)|"
    r"(?<=\w )(?<!all )(?<!walk )(?<!crawl )(over)\b(?! \W?\d| (?:the|time|and))",
    re.I,
)
# "Rates horror highly" (group a), or "gives horror low marks" (group b).
RATING_PHRASE = re.compile(
    r"\b(?:rat(?:e|es|ed|ing)|scores?|marks(?! down))\b[^;.]*?\b"
    r"(?P<a>highly|higher|high|generously|well|"
    r"favou?rably|positively|lower|low|poorly|harshly|down|badly|unfavou?rably|negatively|"
    r"(?:above|below)(?=[ -][\w' ]*(?:average|usual|mean)))\b(?![ -](?:above|below))|"
    r"\b(?P<b>higher|high|top|full|good|lower|low|poor|bad)\s+(?:ratings|marks|scores)\b",
    re.I,
)
# The verb between a subject and what is said of it: "Horror makes him miserable".
LINKING_VERB = re.compile(
    r"(?<=[\w\ue000] )(?:is|are|was|were|isn't|aren't|makes?|feels?|seems?|leaves?|sounds?|"
    r"tends? to|gets?|gives?|receives?|earns?|ranks?|comes? across|proves?|has|have|do|does|"
    r"doesn't|don't|can|can't|will|should|puts?|keeps?|brings?|never|always|just)\b"
)


@dataclass(frozen=True, slots=True)
class Clause:
    """`mask` is `text` with its quotations blanked, and the places of `cues` are within it.
    `connective` is the word that leads in, or "." at the start of a sentence."""

    text: str
    mask: str
    cues: tuple[Cue, ...]
    connective: str


def split_clauses(text: str) -> Iterator[Clause]:
    mask = masked(text)
    cues = find_cues(mask)

    def free(place: int) -> bool:
        return not any(cue.start <= place < cue.end for cue in cues)

    cuts = [
        (*m.span(), (m[1] or ("." if m[0] in ".!?;\n" else "")).lower())
        for m in _BREAK.finditer(mask)
        if free(m.start())
    ]
    for match in _PREFERS.finditer(mask):
        start, end = match.span(match.lastindex or 0)
        infinitive = match[1] == "to" and RELATIVE.search(match[0])
        if free(start) and not infinitive and not any(match.start() < cut[0] < end for cut in cuts):
            cuts.append((start, end, "rather than"))
    marks = [(cue.start, cue.end) for cue in cues]
    if cues and not cues[0].kind and re.search(r"\w\w(?:,| and) $", mask[: cues[0].start]):
        marks.append((0, 0))
    marks += [m.span() for m in RATING_PHRASE.finditer(mask)]
    marks += [m.span() for m in re.finditer(r"\b(?:rates?|rating|gives?|giving)(?= )", mask)]
    marks += [
        m.span() for m in LINKING_VERB.finditer(mask) if not RELATIVE.search(mask, 0, m.end())
    ]
    for (_, left), (right, _) in pairwise(sorted(marks)):
        conjunctions = list(_CONJUNCTION.finditer(mask, left, max(left, right)))
        if conjunctions and not any(left <= cut[0] < right for cut in cuts):
            cuts.append((*conjunctions[-1].span(), ""))
    position = 0
    connective = "."
    for start, end, word in [*sorted(cuts), (len(mask), len(mask), "")]:
        if mask[position:start].strip(" ,"):
            own = tuple(
                replace(c, start=c.start - position, end=c.end - position)
                for c in cues
                if position <= c.start < start
            )
            yield Clause(text[position:start], mask[position:start], own, connective)
            connective = ""
        position = max(position, end)
        connective = word or connective
