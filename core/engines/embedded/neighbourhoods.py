"""Taste neighbourhoods: a few of the window's own titles that together point where it all does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ...domain import Levels
from ...reading import Subject
from ...reading.knowledge import unit
from ...reading.vocabulary import is_format
from . import tuning
from .findings import Finding, WindowStatistics
from .own_history import OwnHistory
from .phrasing import readable


@dataclass(frozen=True, slots=True, eq=False)
class Neighbourhood:
    """One trait: a finding for each title, all of one strength. `vector` is the titles' sum."""

    findings: list[Finding]
    vector: np.ndarray

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(finding.subject.example for finding in self.findings)

    def likeness(self, other: "Neighbourhood") -> float:
        return float(unit(self.vector) @ unit(other.vector))


def find_neighbourhoods(window: WindowStatistics) -> list[Neighbourhood]:
    """None where titles are hidden, or where nothing is known of the window's items."""
    if isinstance(window, OwnHistory):
        return [measure_neighbourhood(names, window) for names in window.quotable()]
    knowledge = window.matcher.knowledge
    names = dict.fromkeys(knowledge.name(item) for item in window.items[::-1] if item.title)
    singles = [_Titles((name,), knowledge.named(name)) for name in names if name]
    singles = [single for single in singles if single.vector.any()]
    chosen = _closest([single.vector for single in singles], window, tuning.MAX_EXAMPLES)
    groups = _grouped([singles[n] for n in chosen], window)
    found = _measured_together([group.names for group in groups], window)
    return sorted(found, key=lambda one: -one.findings[0].weight)


def measure_neighbourhood(
    names: Sequence[str], window: WindowStatistics, rivals: Sequence[str] = ()
) -> Neighbourhood:
    gloss = _gloss(names, window)
    findings = window.resembling([Subject(gloss, example=name) for name in names], rivals)
    # With a stand-in for the titles, the reader checks each category's wordings only once.
    stand_in = [replace(findings[0], subject=Subject(gloss, example="A title"))]
    if not all(readable(stand_in, window.reader, variant) for variant in range(3)):
        findings = [replace(f, subject=Subject(example=f.subject.example)) for f in findings]
    return Neighbourhood(findings, np.sum([window.matcher.knowledge.named(n) for n in names], 0))


def best_neighbourhoods(
    offered: Sequence[Neighbourhood], window: WindowStatistics
) -> list[Neighbourhood]:
    """Of those that the passes found, the set that best adds up to the window, no title twice."""
    aim = _direction(window)
    sets = [
        chosen
        for size in range(1, tuning.MAX_NEIGHBOURHOODS + 1)
        for chosen in combinations(offered, size)
        if all({*a.names}.isdisjoint(b.names) for a, b in combinations(chosen, 2))
    ]
    best = max(sets, key=lambda s: unit(np.sum([n.vector for n in s], 0)) @ aim, default=())
    return _measured_together([one.names for one in best], window)


def _measured_together(
    groups: Sequence[tuple[str, ...]], window: WindowStatistics
) -> list[Neighbourhood]:
    quoted = [name for names in groups for name in names]
    return [measure_neighbourhood(g, window, [n for n in quoted if n not in g]) for g in groups]


@dataclass(frozen=True, slots=True, eq=False)
class _Titles:
    names: tuple[str, ...]
    vector: np.ndarray


def _direction(window: WindowStatistics) -> np.ndarray:
    """The mean of the window's items. What comes next is most like what came last."""
    vectors = np.array([window.matcher.knowledge.vector(item) for item in window.items])
    recency = tuning.OLDEST_EXAMPLE_WEIGHT ** np.linspace(1, 0, len(vectors))
    if isinstance(window.catalogue.scale, Levels):  # and like what they had most of
        recency *= np.square([event.rating or 1 for event in window.events])
    return unit((recency * window.weights) @ vectors) if len(vectors) else vectors


def _closest(vectors: list[np.ndarray], window: WindowStatistics, count: int) -> list[int]:
    """Greedily, the positions of the vectors whose sum is closest to the window's direction."""
    aim = _direction(window)
    chosen = list[int]()
    total = np.zeros_like(aim)
    for _ in range(min(count, len(vectors))):
        free = (n for n in range(len(vectors)) if n not in chosen)
        chosen.append(best := max(free, key=lambda n: unit(total + vectors[n]) @ aim))
        total = total + vectors[best]
    return chosen


def _grouped(groups: list[_Titles], window: WindowStatistics) -> list[_Titles]:
    """Join the two most alike, while they are close or while there are too many groups."""
    categorised = window.matcher.vocabulary.categorised

    def likeness(pair: tuple[_Titles, _Titles]) -> float:
        """Less where no category describes them all: such a trait is harder to read."""
        a, b = pair
        mixed = categorised and not _shared_categories(a.names + b.names, window)
        cosine = float(a.vector @ b.vector) / (len(a.names) * len(b.names))
        return cosine - tuning.MIXED_PENALTY * mixed

    most = tuning.EXAMPLES_PER_TRAIT
    while pairs := [(a, b) for a, b in combinations(groups, 2) if len(a.names + b.names) <= most]:
        a, b = max(pairs, key=likeness)
        if len(groups) <= tuning.MAX_NEIGHBOURHOODS and likeness((a, b)) < tuning.THEME_MATCH:
            break
        joined = _Titles(a.names + b.names, a.vector + b.vector)
        groups = [joined if group is a else group for group in groups if group is not b]
    return groups


def _shared_categories(names: Sequence[str], window: WindowStatistics) -> list[str]:
    items = map(window.matcher.knowledge.find, names)
    shared = set.intersection(*({*item.categories} if item else set() for item in items))
    names = [name for name in sorted(shared) if not is_format(name)]
    return [name for name in names if 0 < window.matcher.share(Subject((name,)))[0] < 0.9]


def _gloss(names: Sequence[str], window: WindowStatistics) -> tuple[str, ...]:
    """Of the categories that all the titles have, the one that best marks their neighbourhood."""
    knowledge = window.matcher.knowledge
    middle = np.sum([knowledge.named(name) for name in names], axis=0)

    def fit(category: str) -> float:
        return float(unit(knowledge.centroid(("category", category))) @ middle)

    return tuple(sorted(_shared_categories(names, window), key=fit)[-1:])
