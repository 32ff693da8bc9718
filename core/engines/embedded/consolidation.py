"""Stage 2: group raw traits by subject, measure each on the whole window, keep the strongest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from ...domain import Consolidation, Dropped, RawTrait, Trait
from ...reading import Reading, TraitReader
from ...reading.engagement import as_levels
from ...reading.subjects import Subject
from ...reading.words import quoted
from . import tuning
from .findings import Finding, WindowStatistics
from .neighbourhoods import best_neighbourhoods, measure_neighbourhood
from .phrasing import describe_style, opening, readable, sentence, subject_words

_LISTABLE = ("category", "brand", "phrase", "loose")
_SECTIONS = {"example": -1, "year": 1, "price": 2, "style": 3}
_STYLE_WEIGHT = {"level": math.inf, "spread": 0.06, "steps": 0.04}


@dataclass(eq=False)
class _Group:
    """Raw traits that say one thing. `text`, if set, is used instead of phrasing `findings`."""

    weight: float
    findings: list[Finding] = field(default_factory=list)
    text: str = ""
    raw: list[RawTrait] = field(default_factory=list)

    @property
    def wording(self) -> str:
        return self.text or sentence(self.findings)

    @property
    def evidence(self) -> tuple[str, ...]:
        sources: Sequence[Finding | RawTrait] = self.findings or self.raw
        return tuple(dict.fromkeys(item for source in sources for item in source.evidence))

    @property
    def kind(self) -> str:
        return self.findings[0].subject.kind if self.findings else "style"

    @property
    def section(self) -> tuple[int, bool]:
        """Titles come first, then other tastes, era, price and style; in each, likes lead."""
        return _SECTIONS.get(self.kind, 0), bool(self.findings) and self.findings[0].against

    @property
    def strength(self) -> float:
        return abs(self.findings[0].affinity) if self.findings else self.weight

    def merge(self, other: "_Group") -> None:
        self.raw += other.raw
        self.findings += other.findings
        self.weight += other.weight


def consolidate(
    raw: Sequence[RawTrait], window: WindowStatistics, reader: TraitReader, limit: int
) -> Consolidation:
    groups: dict[object, _Group] = {}
    titled = {trait: names for trait in raw if (names := _titles(reader.read(trait.text)))}
    neighbourhoods, dropped = _neighbourhoods(titled, window)
    for trait in (trait for trait in raw if trait not in titled):
        grouped = _group_for(trait, reader.read(trait.text), window)
        if isinstance(grouped, str):
            dropped.append(Dropped(trait.id, grouped))
            continue
        key, measured = grouped
        group = groups.setdefault(key, measured)
        group.raw.append(trait)
        if measured.weight > group.weight:
            group.findings = measured.findings
            group.weight = measured.weight
    kept, left = _select([*neighbourhoods, *groups.values()], window, limit)
    for group in left:
        if broader := next((other for other in kept if _is_special_case(group, other)), None):
            broader.raw += group.raw
        else:
            dropped += [Dropped(t.id, _why_cut(group, kept, window)) for t in group.raw]
    _mark_general(kept, reader)
    scale = reader.catalogue.scale
    traits = tuple(
        Trait(
            f"t{n}",
            as_levels(group.wording, scale),
            tuple(trait.id for trait in group.raw),
            group.evidence,
        )
        for n, group in enumerate(kept, 1)
    )
    return Consolidation(traits, tuple(dropped))


def _mark_general(kept: list[_Group], reader: TraitReader) -> None:
    """Beside "Crime like “Fargo”", a taste for all crime is for "Crime in general"."""
    described = {g.findings[0].subject.categories for g in kept if g.kind == "example"}
    for group in (g for g in kept if g.kind == "category" and not g.text):
        if any(finding.subject.categories in described for finding in group.findings):
            text = sentence(group.findings, 0, " in general")
            if reader.read(text).tastes == reader.read(group.wording).tastes:
                group.text = text


def _titles(reading: Reading) -> tuple[str, ...]:
    """The titles of a trait that says nothing but "drawn to items like these"."""
    names = tuple(dict.fromkeys(taste.subject.example for taste in reading.tastes))
    return names if all(names) and any(taste.affinity > 0 for taste in reading.tastes) else ()


def _neighbourhoods(
    titled: dict[RawTrait, tuple[str, ...]], window: WindowStatistics
) -> tuple[list[_Group], list[Dropped]]:
    """Keep the sets of titles that best cover the window. Each other set joins the most alike."""
    measured = {names: measure_neighbourhood(names, window) for names in titled.values()}
    offered = sorted(
        (one for one in measured.values() if one.findings[0].hits),
        key=lambda one: -one.findings[0].weight,
    )
    best = best_neighbourhoods(offered[: tuning.MAX_OFFERED], window)
    kept = {one.names: _Group(one.findings[0].weight, one.findings) for one in best}
    dropped = []
    for trait, names in titled.items():
        own = measured[names]
        nearest = own if names in kept else max(best, key=own.likeness, default=None)
        if nearest and (nearest is own or own.likeness(nearest) >= tuning.THEME_MATCH):
            kept[nearest.names].raw.append(trait)
        elif own.findings[0].hits:
            dropped.append(Dropped(trait.id, "Other titles stand better for the window."))
        else:
            dropped.append(Dropped(trait.id, "Nothing in the window is like it."))
    return list(kept.values()), dropped


def _select(
    groups: list[_Group], window: WindowStatistics, limit: int
) -> tuple[list[_Group], list[_Group]]:
    """The groups that become traits, in their order, and the others."""
    for group in groups:
        if group.weight == _STYLE_WEIGHT["level"]:
            # Every predicted rating needs the user's level, so it ranks just below the top taste.
            group.weight = 0.999 * max((g.weight for g in groups if g.findings), default=1.0)
    groups.sort(key=lambda group: -group.weight)
    pairs = [group for group in groups if group.kind == "pair" and not group.text]
    singles = {g.findings[0].subject.categories[0] for g in groups if g.kind == "category"}
    # Beside "Crime and Drama", "Crime with Drama" would read as a repeat.
    informative = [
        group
        for group in pairs
        if singles.isdisjoint(group.findings[0].subject.categories)
        and window.has_interaction(group.findings[0].subject)
    ]
    spare = [group for group in pairs if group not in informative[: tuning.MAX_PAIRS]]
    firsts = [(group, group.findings[0]) for group in groups if group.findings]
    repeats = (b for (_, x), (b, y) in combinations(firsts, 2) if window.repeats(x, y))
    spare += dict.fromkeys(repeats)
    ranked = _joined([group for group in groups if group not in spare], limit, window.reader)
    kept = sorted(ranked[:limit], key=lambda group: (group.section, -group.strength))
    return kept, ranked[limit:] + spare


def _group_for(
    trait: RawTrait, reading: Reading, window: WindowStatistics
) -> tuple[object, _Group] | str:
    """The trait's group with its key, or the reason to drop it."""
    catalogue = window.catalogue
    if reading.style:
        if catalogue.scale is None or catalogue.mean_rating is None:
            return "The dataset has no ratings."
        aspect = reading.style.aspect
        text = describe_style(window.events, catalogue).get(aspect)
        if not text:
            return "The ratings in the window do not show it."
        return aspect, _Group(_STYLE_WEIGHT[aspect], text=text)
    if not reading.tastes:
        return "Names nothing that could tell items apart."
    subjects = list(dict.fromkeys(taste.subject for taste in reading.tastes))
    findings = [finding for subject in subjects if (finding := window.measure(subject))]
    if not findings:
        return _why_unsupported(subjects[0], window)
    first = findings[0]
    if not _agrees(reading, first, catalogue.one_person):
        verdict = as_levels(f"{opening(first)} {subject_words([first.subject])}", catalogue.scale)
        return f"Contradicted by the whole window: {verdict[0].lower()}{verdict[1:]}."
    # Passes find slightly different spans of years, which are merged into one era.
    key = ("era", first.affinity > 0) if first.subject.is_era else frozenset(subjects)
    restated = len(subjects) == 1 and _can_phrase(first.subject)
    weight = sum(finding.weight for finding in findings)
    return key, _Group(weight, findings, "" if restated else trait.text)


def _agrees(reading: Reading, finding: Finding, one_person: bool) -> bool:
    """In one person's history, "picks it, but rates it low" also agrees with a plain dislike."""
    signs = {value > 0 for value in (finding.affinity, finding.liking) if value}
    likings = (taste.liking for taste in reading.tastes if taste.subject == finding.subject)
    rated_alike = one_person and any(liking * finding.liking > 0 for liking in likings)
    return (reading.direction > 0) in signs or rated_alike


def _can_phrase(subject: Subject) -> bool:
    """Whether it has one of the shapes that `sentence` can word."""
    parts = (subject.brand, subject.phrase, subject.example, subject.loose, subject.prices)
    if subject.ratings or subject.popularity:
        return False
    if subject.categories and subject.years and subject.years[1] - subject.years[0] != 9:
        return False
    return sum(map(bool, parts)) + bool(subject.categories or subject.years) == 1


def _joined(groups: list[_Group], limit: int, reader: TraitReader) -> list[_Group]:
    """Join "before X" with "after Y"; then traits that open alike, if weak or over the limit."""
    bounds = [g for g in groups if g.kind == "year"]
    bounds = [g for g in bounds if g.findings[0].affinity < 0 and not g.findings[0].subject.is_era]
    if len(bounds) == 2 and not any(group.text for group in bounds):
        early, late = sorted(bounds, key=lambda group: group.findings[0].subject.years or ())
        early.merge(late)
        affinity = sum(f.affinity * f.weight for f in early.findings) / early.weight
        early.findings[0] = replace(early.findings[0], affinity=affinity)
        groups.remove(late)
    while True:
        groups.sort(key=lambda group: -group.weight)
        pairs = [pair for pair in combinations(groups, 2) if _joinable(*pair)]
        if len(groups) <= limit:
            pairs = [pair for pair in pairs if _weak(pair[0].findings[0])]
        pairs.sort(key=lambda pair: pair[0].weight - _overlap(*pair))
        best = next(((a, b) for a, b in pairs if readable(a.findings + b.findings, reader)), None)
        if not best:
            return groups
        kept, other = best
        kept.merge(other)
        groups.remove(other)


def _weak(finding: Finding) -> bool:
    return finding.affinity < 0.085 or bool(finding.subject.loose)


def _joinable(a: _Group, b: _Group) -> bool:
    if a.text or b.text or len(a.findings) + len(b.findings) > tuning.MAX_LISTED:
        return False
    x, y = a.findings[0], b.findings[0]
    if x.subject.kind not in _LISTABLE or (x.subject.kind, x.liking) != (y.subject.kind, y.liking):
        return False
    return (
        opening(x) == opening(y)
        and len(sentence(a.findings + b.findings)) <= tuning.MAX_TRAIT_LENGTH
    )


def _overlap(a: _Group, b: _Group) -> float:
    x, y = set(a.evidence), set(b.evidence)
    return len(x & y) / max(len(x | y), 1)


def _is_special_case(group: _Group, broader: _Group) -> bool:
    """Whether the group is a special case of the other: 1990s comedy, of comedy."""
    if not group.findings or not broader.findings:
        return False
    own = group.findings[0]
    return any(
        other.against == own.against
        and set() < {*other.subject.categories} <= {*own.subject.categories}
        for other in broader.findings
        if other.subject.kind == "category"
    )


def _why_unsupported(subject: Subject, window: WindowStatistics) -> str:
    count = len(window.hits(subject))
    total = len(window.events)
    if subject.loose or subject.example:
        return "Nothing in the window is about it."
    if window.catalogue.one_person:
        return f"Neither chosen often nor rated differently: {count} of {total} items."
    share = window.shares(subject)[0]
    if count == 1 and share < 1 / total:
        return "Rests on one item."
    return (
        f"Ordinary for this catalogue: {count} of {total} here, against {share:.0%} of all items."
    )


def _why_cut(group: _Group, kept: list[_Group], window: WindowStatistics) -> str:
    if not group.findings:
        return "A lesser point of rating style, which did not make the cut."
    first = group.findings[0]
    total = len(window.events)
    if first.hits == 1 and first.affinity >= 0:
        return "Rests on one item." if len(group.findings) == 1 else "Each rests on one item."
    share = window.shares(first.subject)[0]
    if first.affinity < 0 and not first.liking:
        return f"A weak aversion: {first.hits} of {total}, where {share * total:.1f} is usual."
    tastes = [other for other in kept if other.section in ((-1, False), (0, False))]
    covering = [other for other in tastes if set(group.evidence) <= set(other.evidence)]
    if covering and not first.against:
        wording = as_levels(covering[-1].wording, window.catalogue.scale)
        return f"Its items are covered by {quoted(wording)}."
    if not first.affinity:
        return f"Too few ratings to be sure: {first.hits} of {total}."
    return f"Weaker than the traits kept: {first.hits} of {total} items."
