"""Findings as sentences. What is written here must read back as the same finding."""

from collections.abc import Sequence

from .findings import Finding
from .subjects import OPEN, Subject
from .words import listed, quoted

_PULLS = (
    (0.6, "Almost always picks"),
    (0.41, "Strongly drawn to"),
    (0.26, "Drawn to"),
    (0.16, "Often picks"),
    (0.085, "Sometimes picks"),
    (0.0, "Has tried"),
    (-0.62, "Rarely picks"),
    (-0.78, "Avoids"),
    (-1.1, "Almost never picks"),
)


def opening(finding: Finding) -> str:
    if finding.subject.example:
        return "Open to"
    if finding.liking < 0 and finding.pull <= 0:
        return "Dislikes"
    if not finding.pull:
        return "Especially enjoys"
    return next(words for least, words in _PULLS if finding.pull > least)


def sentence(findings: Sequence[Finding]) -> str:
    """One trait for findings of one kind and strength."""
    first = findings[0]
    text = f"{opening(first)} {names([finding.subject for finding in findings])}"
    if first.liking > 0 and first.pull:
        return f"{text}, {'and' if first.pull > 0 else 'but'} rates them highly"
    return f"{text}, but rates them low" if first.liking < 0 < first.pull else text


def names(subjects: Sequence[Subject]) -> str:
    lead = {"brand": "items by ", "example": "more like ", "phrase": "titles with "}
    return lead.get(subjects[0].kind, "") + listed([_name(subject) for subject in subjects])


def _name(subject: Subject) -> str:
    if subject.example or subject.phrase:
        return quoted(subject.example or subject.phrase)
    if subject.brand or subject.categories:
        return subject.brand or " with ".join(subject.categories)
    if subject.years:
        low, high = subject.years
        if low == -OPEN:
            return f"anything from before {high + 1:g}"
        if high == OPEN:
            return f"anything from after {low - 1:g}"
        return f"releases from {low:g} to {high:g}"
    if subject.prices:
        low, high = subject.prices
        amount = f"{high if low == -OPEN else low:f}".rstrip("0").rstrip(".")
        return f"items priced {'under' if low == -OPEN else 'over'} {amount}"
    return subject.label
