"""The second stage of building a profile: merges the raw traits of all passes into a short list.

Raw traits are grouped by subject, each group is measured again on the whole window, and the
strongest groups become traits. Every raw trait that is dropped gets a reason.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from ...domain import Consolidation, Dropped, RawTrait, Trait
from ...reading import Reading, TraitReader
from ...reading.engagement import as_levels
from ...reading.opinions import read_opinion
from ...reading.subjects import Subject
from ...reading.words import quoted
from . import tuning
from .findings import Finding, WindowStatistics
from .neighbourhoods import best_neighbourhoods, measure_neighbourhood
from .phrasing import describe_style, opening, readable, sentence, subject_words

_TRAITS_PER_OPINION = 4  # so a very short profile is all about choices
_LISTABLE = ("category", "brand", "phrase", "loose")  # kinds that one trait can list several of
_SECTIONS = {"example": -1, "year": 1, "price": 2, "style": 3}  # any other kind is in section 0
# The weight of each aspect of rating style. That of the level is set in `_select`.
_STYLE_WEIGHT = {"level": math.inf, "spread": 0.06, "steps": 0.04}


@dataclass(eq=False)
class _TraitGroup:
    """Raw traits that say the same thing, and may become one trait.

    It is worded from its `findings` unless `text` is set. One about rating style has no findings.
    """

    weight: float
    findings: list[Finding] = field(default_factory=list)
    text: str = ""
    raw: list[RawTrait] = field(default_factory=list)

    @property
    def subject(self) -> Subject:
        return self.findings[0].subject

    @property
    def wording(self) -> str:
        return self.text or sentence(self.findings)

    @property
    def evidence(self) -> tuple[str, ...]:
        sources: Sequence[Finding | RawTrait] = self.findings or self.raw
        return tuple(dict.fromkeys(item for source in sources for item in source.evidence))

    @property
    def kind(self) -> str:
        return self.subject.kind if self.findings else "style"

    @property
    def section(self) -> tuple[int, bool]:
        """Its place in the profile: titles, other tastes, era, price, style. Likes come first."""
        return _SECTIONS.get(self.kind, 0), bool(self.findings) and self.findings[0].against

    @property
    def strength(self) -> float:
        return abs(self.findings[0].affinity) if self.findings else self.weight

    def merge(self, other: "_TraitGroup") -> None:
        self.raw += other.raw
        self.findings += other.findings
        self.weight += other.weight


def consolidate(
    raw: Sequence[RawTrait], window: WindowStatistics, reader: TraitReader, limit: int
) -> Consolidation:
    """Merge raw traits into at most `limit` traits, and say why the others were dropped."""
    opinions, raw, unheld = _opinions(raw, window, limit // _TRAITS_PER_OPINION)
    limit -= len(opinions)
    titled = {trait: names for trait in raw if (names := _titles(reader.read(trait.text)))}
    neighbourhoods, dropped = _neighbourhoods(titled, window)
    dropped += unheld
    groups: dict[object, _TraitGroup] = {}
    for trait in raw:
        if trait in titled:
            continue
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

    others = _not_yet_said(list(groups.values()), neighbourhoods)
    kept, left_out = _select([*neighbourhoods, *others], window, limit)
    for group in left_out:
        if broader := next((other for other in kept if _is_special_case(group, other)), None):
            broader.raw += group.raw
        else:
            dropped += [Dropped(trait.id, _why_cut(group, kept, window)) for trait in group.raw]

    traits = []
    for n, group in enumerate([*kept, *opinions], 1):
        text = as_levels(group.wording, reader.catalogue.scale)
        sources = tuple(trait.id for trait in group.raw)
        traits.append(Trait(f"t{n}", text, sources, group.evidence))
    return Consolidation(tuple(traits), tuple(dropped))


def _opinions(
    raw: Sequence[RawTrait], window: WindowStatistics, most: int
) -> tuple[list[_TraitGroup], list[RawTrait], list[Dropped]]:
    """Merge the raw opinions into at most `most`. Return those, the other traits, and the cut."""
    held = {one.opinion.liked: one.opinion for one in window.opinions[:most]}
    groups = {liked: _TraitGroup(0.0, text=opinion.text) for liked, opinion in held.items()}
    others = []
    dropped = []
    for trait in raw:
        opinion = read_opinion(trait.text)
        if opinion is None:
            others.append(trait)
        elif opinion.liked in groups:
            groups[opinion.liked].raw.append(trait)
        else:
            dropped.append(Dropped(trait.id, "The profile is too short to name single titles."))
    return [group for group in groups.values() if group.raw], others, dropped


def _not_yet_said(
    groups: list[_TraitGroup], neighbourhoods: list[_TraitGroup]
) -> list[_TraitGroup]:
    """Say each category once: fold a plain taste for Crime into "Crime like “Fargo”".

    Where the plain taste is clearly the stronger, or says that the category is rarely chosen, it
    stays, and the titles go without the category.
    """
    others = []
    for group in groups:
        alike = [one for one in neighbourhoods if _describes(group, one)]
        strongest = max(alike, key=lambda one: one.strength, default=None)
        most = strongest.strength + tuning.CLEARLY_STRONGER if strongest else 0.0
        if strongest and 0 < group.findings[0].affinity <= most:
            strongest.raw += group.raw
            continue
        for one in alike:
            one.findings = [
                replace(finding, subject=Subject(example=finding.subject.example))
                for finding in one.findings
            ]
        others.append(group)
    return others


def _describes(group: _TraitGroup, neighbourhood: _TraitGroup) -> bool:
    """Whether the group says no more than how often the neighbourhood's category is chosen."""
    if group.kind != "category" or len(group.findings) > 1:
        return False
    [finding] = group.findings
    same = finding.subject.categories == neighbourhood.subject.categories
    return same and not finding.liking


def _titles(reading: Reading) -> tuple[str, ...]:
    """The titles of a trait that says nothing but "drawn to items like these"."""
    names = tuple(dict.fromkeys(taste.subject.example for taste in reading.tastes))
    return names if all(names) and any(taste.affinity > 0 for taste in reading.tastes) else ()


def _neighbourhoods(
    titled: dict[RawTrait, tuple[str, ...]], window: WindowStatistics
) -> tuple[list[_TraitGroup], list[Dropped]]:
    """Keep the sets of titles that best cover the window. Each other set joins the most alike."""
    measured = {names: measure_neighbourhood(names, window) for names in titled.values()}
    offered = [one for one in measured.values() if one.findings[0].hits]
    offered.sort(key=lambda one: -one.weight)
    best = best_neighbourhoods(offered[: tuning.MAX_OFFERED], window)
    kept = {one.names: _TraitGroup(one.weight, one.findings) for one in best}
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
    groups: list[_TraitGroup], window: WindowStatistics, limit: int
) -> tuple[list[_TraitGroup], list[_TraitGroup]]:
    """The groups that become traits, in the profile's order, and those that are left out."""
    top_weight = max((group.weight for group in groups if group.findings), default=1.0)
    for group in groups:
        if group.weight == _STYLE_WEIGHT["level"]:
            # Every predicted rating needs the user's level, so it ranks just below the top taste.
            group.weight = 0.999 * top_weight
    groups.sort(key=lambda group: -group.weight)
    redundant = _redundant(groups, window)
    ranked = [group for group in groups if group not in redundant]
    _merge_year_limits(ranked)
    _merge_into_lists(ranked, limit, window.reader)
    kept = sorted(ranked[:limit], key=lambda group: (group.section, -group.strength))
    return kept, ranked[limit:] + redundant


def _redundant(groups: list[_TraitGroup], window: WindowStatistics) -> list[_TraitGroup]:
    """Of groups ranked by weight, those that add nothing to the others."""
    pairs = [group for group in groups if group.kind == "pair" and not group.text]
    singles = {group.subject.categories[0] for group in groups if group.kind == "category"}
    # Beside "Crime and Drama", "Crime with Drama" would read as a repeat.
    informative = [
        group
        for group in pairs
        if singles.isdisjoint(group.subject.categories) and window.has_interaction(group.subject)
    ]
    surplus_pairs = [group for group in pairs if group not in informative[: tuning.MAX_PAIRS]]
    tastes = [group for group in groups if group.findings]
    repeats = []
    for stronger, weaker in combinations(tastes, 2):
        if weaker not in repeats and window.repeats(stronger.findings[0], weaker.findings[0]):
            repeats.append(weaker)
    return surplus_pairs + repeats


def _group_for(
    trait: RawTrait, reading: Reading, window: WindowStatistics
) -> tuple[object, _TraitGroup] | str:
    """Measure a raw trait. Return a key for its subject and a new group, or a reason to drop it."""
    catalogue = window.catalogue
    if reading.style:
        if catalogue.scale is None or catalogue.mean_rating is None:
            return "The dataset has no ratings."
        aspect = reading.style.aspect
        text = describe_style(window.events, catalogue).get(aspect)
        if not text:
            return "The ratings in the window do not show it."
        return aspect, _TraitGroup(_STYLE_WEIGHT[aspect], text=text)
    if not reading.tastes:
        return "Names nothing that could tell items apart."
    subjects = list(dict.fromkeys(taste.subject for taste in reading.tastes))
    findings = [finding for subject in subjects if (finding := window.measure(subject))]
    if not findings:
        return _why_unsupported(subjects[0], window)
    first = findings[0]
    if not _agrees(reading, first):
        verdict = as_levels(f"{opening(first)} {subject_words([first.subject])}", catalogue.scale)
        return f"Contradicted by the whole window: {verdict[0].lower()}{verdict[1:]}."
    # Passes find slightly different spans of years, which are merged into one era.
    key = ("era", first.affinity > 0) if first.subject.is_era else frozenset(subjects)
    restated = len(subjects) == 1 and _can_phrase(first.subject)
    weight = sum(finding.weight for finding in findings)
    return key, _TraitGroup(weight, findings, "" if restated else trait.text)


def _agrees(reading: Reading, finding: Finding) -> bool:
    """Whether a raw trait has the same direction as what the whole window shows.

    "Picks it, but rates it low" also agrees with a plain dislike.
    """
    signs = {value > 0 for value in (finding.affinity, finding.liking) if value}
    likings = (taste.liking for taste in reading.tastes if taste.subject == finding.subject)
    rated_alike = any(liking * finding.liking > 0 for liking in likings)
    return (reading.direction > 0) in signs or rated_alike


def _can_phrase(subject: Subject) -> bool:
    """Whether `sentence` can word a subject: it has one condition, or categories and a decade."""
    if subject.ratings or subject.popularity:
        return False
    if subject.categories and subject.years and subject.years[1] - subject.years[0] != 9:
        return False
    conditions = (
        subject.brand,
        subject.phrase,
        subject.example,
        subject.loose,
        subject.prices,
        subject.categories or subject.years,
    )
    return sum(map(bool, conditions)) == 1


def _merge_year_limits(groups: list[_TraitGroup]) -> None:
    """Merge the aversions to "anything before X" and "anything after Y" into one group."""
    limits = [
        group
        for group in groups
        if group.kind == "year" and group.findings[0].affinity < 0 and not group.subject.is_era
    ]
    if len(limits) != 2 or any(group.text for group in limits):
        return
    early, late = sorted(limits, key=lambda group: group.subject.years or ())
    early.merge(late)
    affinity = sum(finding.affinity * finding.weight for finding in early.findings) / early.weight
    early.findings[0] = replace(early.findings[0], affinity=affinity)
    groups.remove(late)


def _merge_into_lists(groups: list[_TraitGroup], limit: int, reader: TraitReader) -> None:
    """Merge groups that open alike, as in "Often picks Crime and Drama", and sort by weight.

    Any may be merged while there are more than `limit`. After that, only weak ones are.
    """
    while True:
        groups.sort(key=lambda group: -group.weight)
        pairs = [(a, b) for a, b in combinations(groups, 2) if _can_merge(a, b)]
        if len(groups) <= limit:
            pairs = [(a, b) for a, b in pairs if _is_weak(a.findings[0])]
        # The lightest pairs are tried first, and those that share most of their evidence.
        pairs.sort(key=lambda pair: pair[0].weight - _overlap(*pair))
        best = next(((a, b) for a, b in pairs if readable(a.findings + b.findings, reader)), None)
        if not best:
            return
        kept, other = best
        kept.merge(other)
        groups.remove(other)


def _is_weak(finding: Finding) -> bool:
    return finding.affinity < 0.085 or bool(finding.subject.loose)


def _can_merge(a: _TraitGroup, b: _TraitGroup) -> bool:
    """Whether two groups differ only in their subjects, and fit in one short sentence."""
    if a.text or b.text or len(a.findings) + len(b.findings) > tuning.MAX_LISTED:
        return False
    if a.kind not in _LISTABLE or a.kind != b.kind:
        return False
    first = a.findings[0]
    second = b.findings[0]
    if first.liking != second.liking or opening(first) != opening(second):
        return False
    return len(sentence(a.findings + b.findings)) <= tuning.MAX_TRAIT_LENGTH


def _overlap(a: _TraitGroup, b: _TraitGroup) -> float:
    """The Jaccard similarity of two groups' evidence."""
    first = set(a.evidence)
    second = set(b.evidence)
    return len(first & second) / max(len(first | second), 1)


def _is_special_case(group: _TraitGroup, broader: _TraitGroup) -> bool:
    """Whether one group is a special case of another, as 1990s comedy is of comedy."""
    if not group.findings or not broader.findings:
        return False
    own = group.findings[0]
    return any(
        other.against == own.against and other.subject.categories[0] in own.subject.categories
        for other in broader.findings
        if other.subject.kind == "category"
    )


def _why_unsupported(subject: Subject, window: WindowStatistics) -> str:
    """The reason for dropping a raw trait whose subject does not stand out in the window."""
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


def _why_cut(group: _TraitGroup, kept: list[_TraitGroup], window: WindowStatistics) -> str:
    """The reason for dropping a group that the window supports, but that was not selected."""
    if not group.findings:
        return "A lesser point of rating style, which did not make the cut."
    first = group.findings[0]
    total = len(window.events)
    if first.hits == 1 and first.affinity >= 0:
        return "Rests on one item." if len(group.findings) == 1 else "Each rests on one item."
    share = window.shares(first.subject)[0]
    if first.affinity < 0 and not first.liking:
        return f"A weak aversion: {first.hits} of {total}, where {share * total:.1f} is usual."
    # The likings for titles and other tastes, but not those for an era or a price.
    likings = [other for other in kept if other.section in ((-1, False), (0, False))]
    covering = [other for other in likings if set(group.evidence) <= set(other.evidence)]
    if covering and not first.against:
        wording = as_levels(covering[-1].wording, window.catalogue.scale)
        return f"Its items are covered by {quoted(wording)}."
    if not first.affinity:
        return f"Too few ratings to be sure: {first.hits} of {total}."
    return f"Weaker than the traits kept: {first.hits} of {total} items."
