"""A reading as a person can correct it, and the plain wording that is read back as corrected."""

from collections.abc import Iterable
from dataclasses import dataclass

from .attitudes import Stance, has_subject
from .limits import STAR

STRENGTHS = ("slight", "clear", "strong")
# By direction, a wording for each strength.
OPENINGS = {
    1: ("Slightly likes", "Likes", "Loves"),
    -1: ("Slightly dislikes", "Dislikes", "Can't stand"),
}
# The polarities at which "clear" and "strong" begin.
_THRESHOLDS = {1: (0.22, 0.42), -1: (0.33, 0.6)}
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
    direction = 1 if stance.polarity > 0 else -1
    level = sum(abs(stance.polarity) >= least for least in _THRESHOLDS[direction])
    about = stance.about.replace(f"{STAR}>", "rated over ").replace(f"{STAR}<", "rated under ")
    return Statement(direction, STRENGTHS[level], _bare(about))


def _bare(about: str) -> str:
    """The subject without the words left around it, but with those that say how to match it."""
    tokens = about.removeprefix("Interests: ").split()
    kept = [n for n, token in enumerate(tokens) if has_subject(token) or token in _LEADS]
    end = max((n for n in kept if has_subject(tokens[n])), default=len(tokens))
    return " ".join(tokens[kept[0] if kept else 0 : end + 1])


def worded(statements: Iterable[Statement]) -> str:
    """Such as "Loves comedy; dislikes horror". A statement with no direction is left out."""
    parts = [
        f"{OPENINGS[s.direction][STRENGTHS.index(s.strength)].lower()} {s.subject}"
        for s in statements
        if s.direction and s.subject
    ]
    text = "; ".join(parts)
    return text[:1].upper() + text[1:]
