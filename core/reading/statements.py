"""A trait as a list of simple statements that a person can correct, and turn back into text."""

from collections.abc import Iterable
from dataclasses import dataclass

from .grammar.attitudes import Stance
from .grammar.clauses import has_subject
from .grammar.limits import STAR

STRENGTHS = ("slight", "clear", "strong")
# By direction, a wording for each strength.
_OPENINGS = {
    1: ("Slightly likes", "Likes", "Loves"),
    -1: ("Slightly dislikes", "Dislikes", "Can't stand"),
}
# By direction, the sizes of `Stance.polarity` at which "clear" and "strong" begin.
_THRESHOLDS = {1: (0.22, 0.42), -1: (0.33, 0.6)}
# Words that name nothing, but say how to match what follows: "items like", "before 1990".
_LEADS = ("items", "titles", "anything", "releases", "over", "under", "before", "after", "rated")


@dataclass(frozen=True, slots=True)
class Statement:
    """One thing that a trait says. `direction` is 1 for, -1 against, or 0 if the reader is unsure.

    `strength` is one of `STRENGTHS`, and `subject` is in the trait's own words.
    """

    direction: int
    strength: str
    subject: str


def statement_of(stance: Stance) -> Statement:
    """Simplify a stance to a direction, one of three strengths and a subject."""
    direction = 1 if stance.polarity > 0 else -1
    level = sum(abs(stance.polarity) >= least for least in _THRESHOLDS[direction])
    about = stance.about.replace(f"{STAR}>", "rated over ").replace(f"{STAR}<", "rated under ")
    return Statement(direction, STRENGTHS[level], _trimmed(about))


def _trimmed(about: str) -> str:
    """The subject without the stray words at either end of it."""
    tokens = about.removeprefix("Interests: ").split()
    start = next((n for n, token in enumerate(tokens) if has_subject(token) or token in _LEADS), 0)
    last = max((n for n, token in enumerate(tokens) if has_subject(token)), default=len(tokens))
    return " ".join(tokens[start : last + 1])


def worded(statements: Iterable[Statement]) -> str:
    """Write statements as a trait that is read back the same: "Loves comedy; dislikes horror".

    A statement with no direction or no subject is left out.
    """
    parts = []
    for statement in statements:
        if statement.direction and statement.subject:
            opening = _OPENINGS[statement.direction][STRENGTHS.index(statement.strength)]
            parts.append(f"{opening.lower()} {statement.subject}")
    text = "; ".join(parts)
    return text[:1].upper() + text[1:]
