"""Stage 2: group raw traits by subject, measure each on the whole window, keep the weightiest."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...domain import Consolidation, Dropped, RawTrait, Trait
from .findings import Finding, Window
from .phrasing import names, opening, sentence
from .reading import Reader, Reading
from .style import describe_style

_LISTED = 3
_LISTABLE = ("category", "brand", "phrase")
_STYLE_WEIGHT = {"level": 0.2, "spread": 0.06, "steps": 0.03}


@dataclass
class _Group:
    """Raw traits that say one thing. `text` stands in where there is no finding to restate."""

    raw: list[RawTrait]
    weight: float
    findings: list[Finding] = field(default_factory=list)
    text: str = ""

    def trait(self, number: int) -> Trait:
        sources: Sequence[Finding | RawTrait] = self.findings or self.raw
        return Trait(
            id=f"t{number}",
            text=self.text or sentence(self.findings),
            merged_from=tuple(raw.id for raw in self.raw),
            evidence=tuple(dict.fromkeys(item for source in sources for item in source.evidence)),
        )


def consolidate(
    raw: Sequence[RawTrait], window: Window, reader: Reader, limit: int
) -> Consolidation:
    groups: dict[object, _Group] = {}
    dropped = []
    for trait in raw:
        placed = _place(trait, reader.read(trait.text), window)
        if isinstance(placed, str):
            dropped.append(Dropped(trait.id, placed))
        else:
            groups.setdefault(*placed).raw.append(trait)
    ranked = _joined(sorted(groups.values(), key=lambda group: -group.weight), limit)
    reason = f"Explains less of the history than the {min(limit, len(ranked))} traits kept."
    dropped += [Dropped(trait.id, reason) for group in ranked[limit:] for trait in group.raw]
    traits = tuple(group.trait(number) for number, group in enumerate(ranked[:limit], 1))
    return Consolidation(traits, tuple(dropped))


def _place(trait: RawTrait, reading: Reading, window: Window) -> tuple[object, _Group] | str:
    """The trait's group with its key, or the reason to drop it."""
    catalogue = window.catalogue
    if reading.style:
        if catalogue.scale is None or catalogue.mean_rating is None:
            return "The dataset has no ratings."
        aspect = reading.style.aspect
        text = describe_style(window.events, catalogue.scale, catalogue.mean_rating).get(aspect)
        if not text:
            return "The ratings in the window do not show it."
        return aspect, _Group([], _STYLE_WEIGHT[aspect], text=text)
    if not reading.tastes:
        return "Names nothing that could tell items apart."
    subjects = list(dict.fromkeys(taste.subject for taste in reading.tastes))
    findings = [finding for subject in subjects if (finding := window.measure(subject))]
    if not findings:
        count = len(window.hits(subjects[0]))
        return (
            f"Does not stand out in the whole window: {count} of {len(window.events)} events, "
            "about what the catalogue would give."
        )
    first = findings[0]
    signs = {value > 0 for value in (first.pull, first.liking) if value}
    if (reading.direction > 0) not in signs:
        return (
            f"The whole window says otherwise: {opening(first).lower()} {names([first.subject])}."
        )
    weight = sum(finding.weight for finding in findings)
    plain = all(f.subject.kind == first.subject.kind and not f.subject.loose for f in findings)
    return frozenset(subjects), _Group([], weight, findings, "" if plain else trait.text)


def _joined(groups: list[_Group], limit: int) -> list[_Group]:
    """While there are too many, join the two that are said alike and share most evidence."""
    while len(groups) > limit:
        pairs = [
            (_overlap(a, b) - a.weight, -n, -m)
            for n, a in enumerate(groups)
            for m, b in enumerate(groups)
            if n < m and _joinable(a, b)
        ]
        if not pairs:
            break
        _, n, m = max(pairs)
        kept, other = groups[-n], groups.pop(-m)
        kept.raw += other.raw
        kept.findings += other.findings
        kept.weight += other.weight
    return sorted(groups, key=lambda group: -group.weight)


def _joinable(a: _Group, b: _Group) -> bool:
    if a.text or b.text or len(a.findings) + len(b.findings) > _LISTED:
        return False
    x, y = a.findings[0], b.findings[0]
    same = (x.subject.kind, opening(x), x.liking) == (y.subject.kind, opening(y), y.liking)
    return same and x.subject.kind in _LISTABLE


def _overlap(a: _Group, b: _Group) -> float:
    x, y = ({item for f in group.findings for item in f.evidence} for group in (a, b))
    return len(x & y) / max(len(x | y), 1)
