"""Finds the titles for traits such as "Drawn to crime like “Fargo” and “Heat”".

A *neighbourhood* is a few similar titles from the user's window. They are chosen so that the sum
of their item vectors points the same way as the window as a whole.
"""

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
    """The titles of one trait: a finding for each, all of one strength, and their summed vector."""

    findings: list[Finding]
    vector: np.ndarray

    @property
    def names(self) -> tuple[str, ...]:
        """The titles, as the trait quotes them."""
        return tuple(finding.subject.example for finding in self.findings)

    @property
    def weight(self) -> float:
        """Its rank among other findings."""
        return self.findings[0].weight

    def likeness(self, other: "Neighbourhood") -> float:
        """Return the cosine between two neighbourhoods."""
        return float(unit(self.vector) @ unit(other.vector))


def find_neighbourhoods(window: WindowStatistics) -> list[Neighbourhood]:
    """Return a window's neighbourhoods, the strongest first.

    There are none where titles are hidden, or where nothing is known of the window's items.
    """
    if isinstance(window, OwnHistory):
        return [measure_neighbourhood(names, window) for names in window.notable_titles()]
    knowledge = window.matcher.knowledge
    names = dict.fromkeys(knowledge.name(item) for item in window.examples[::-1] if item.title)
    singles = [_Cluster((name,), knowledge.named(name)) for name in names if name]
    singles = [single for single in singles if single.vector.any()]
    chosen = _closest([single.vector for single in singles], window, tuning.MAX_EXAMPLES)
    clusters = _clustered([singles[n] for n in chosen], window)
    latest_first = list(names).index
    groups = [tuple(sorted(cluster.names, key=latest_first)) for cluster in clusters]
    found = _measured_together(groups, window)
    return sorted(found, key=lambda neighbourhood: -neighbourhood.weight)


def measure_neighbourhood(
    names: Sequence[str],
    window: WindowStatistics,
    rivals: Sequence[str] = (),
    said: Sequence[str] = (),
) -> Neighbourhood:
    """Measure how well some titles stand for the window.

    `rivals` are other traits' titles, and `said` the categories that those traits already name.
    """
    category = _describing_category(names, window, said)
    findings = window.resembling([Subject(category, example=name) for name in names], rivals)
    # The category is dropped if it would be misread. That is tried with a placeholder for the
    # titles, so that the reader's cache answers for every neighbourhood of the category.
    trial = [replace(findings[0], subject=Subject(category, example="A title"))]
    if not all(readable(trial, window.reader, variant) for variant in range(3)):
        findings = [
            replace(finding, subject=Subject(example=finding.subject.example))
            for finding in findings
        ]
    elif category:  # a trait cites only the items that its category fits
        fitting = {item.id for item in window.items if category[0] in item.categories}
        evidence = tuple(item for item in findings[0].evidence if item in fitting)
        findings = [replace(finding, evidence=evidence) for finding in findings]
    vectors = [window.matcher.knowledge.named(name) for name in names]
    return Neighbourhood(findings, np.sum(vectors, axis=0))


def best_neighbourhoods(
    offered: Sequence[Neighbourhood], window: WindowStatistics
) -> list[Neighbourhood]:
    """Choose the neighbourhoods whose sum is closest to the window, with no title in two."""
    target = _direction(window)

    def fit(chosen: tuple[Neighbourhood, ...]) -> float:
        return float(unit(np.sum([one.vector for one in chosen], axis=0)) @ target)

    options = []
    for size in range(1, tuning.MAX_NEIGHBOURHOODS + 1):
        for chosen in combinations(offered, size):
            if all(set(a.names).isdisjoint(b.names) for a, b in combinations(chosen, 2)):
                options.append(chosen)
    best = max(options, key=fit, default=())
    return _measured_together([one.names for one in best], window)


def _measured_together(
    groups: Sequence[tuple[str, ...]], window: WindowStatistics
) -> list[Neighbourhood]:
    """Measure each group of titles with the others as rivals, so that no event counts twice."""
    all_names = [name for names in groups for name in names]
    measured = []
    said: list[str] = []
    for names in groups:
        rivals = [name for name in all_names if name not in names]
        measured.append(measure_neighbourhood(names, window, rivals, said))
        said += measured[-1].findings[0].subject.categories
    return measured


@dataclass(frozen=True, slots=True, eq=False)
class _Cluster:
    """Some titles, and the sum of their vectors."""

    names: tuple[str, ...]
    vector: np.ndarray


def _direction(window: WindowStatistics) -> np.ndarray:
    """The unit mean of the window's item vectors. Recent items predict best, so weigh most."""
    vectors = np.array([window.matcher.knowledge.vector(item) for item in window.items])
    recency = tuning.OLDEST_EXAMPLE_WEIGHT ** np.linspace(1, 0, len(vectors))
    if isinstance(window.catalogue.scale, Levels):  # so do the items with most engagement
        recency *= np.square([event.rating or 1 for event in window.events])
    return unit((recency * window.weights) @ vectors) if len(vectors) else vectors


def _closest(vectors: list[np.ndarray], window: WindowStatistics, count: int) -> list[int]:
    """Choose greedily the positions of the vectors whose sum is closest to the window.

    The vectors come newest first. A near tie goes to the newer, so that a profile does not change
    whenever other people's events move the vectors a little.
    """
    target = _direction(window)
    ages = tuning.AGE_PENALTY * np.linspace(0, 1, len(vectors))
    total = np.zeros_like(target)
    chosen: list[int] = []
    for _ in range(min(count, len(vectors))):
        free = (n for n in range(len(vectors)) if n not in chosen)
        best = max(free, key=lambda n: unit(total + vectors[n]) @ target - ages[n])
        chosen.append(best)
        total = total + vectors[best]
    return chosen


def _clustered(clusters: list[_Cluster], window: WindowStatistics) -> list[_Cluster]:
    """Agglomerative clustering: merge the two most alike, while they are close or too many."""
    categorised = window.matcher.vocabulary.categorised

    def likeness(pair: tuple[_Cluster, _Cluster]) -> float:
        a, b = pair
        cosine = float(a.vector @ b.vector) / (len(a.names) * len(b.names))
        # A trait is harder to read if no category describes all its titles.
        if categorised and not _shared_categories(a.names + b.names, window):
            return cosine - tuning.MIXED_PENALTY
        return cosine

    most = tuning.EXAMPLES_PER_TRAIT
    while pairs := [(a, b) for a, b in combinations(clusters, 2) if len(a.names + b.names) <= most]:
        a, b = max(pairs, key=likeness)
        if len(clusters) <= tuning.MAX_NEIGHBOURHOODS and likeness((a, b)) < tuning.THEME_MATCH:
            break
        merged = _Cluster(a.names + b.names, a.vector + b.vector)
        clusters = [merged if cluster is a else cluster for cluster in clusters if cluster is not b]
    return clusters


def _shared_categories(names: Sequence[str], window: WindowStatistics) -> list[str]:
    """The categories that all these titles have, except formats and those of nearly every item."""
    items = [window.matcher.knowledge.find(name) for name in names]
    categories = [set(item.categories) if item else set() for item in items]
    return [
        category
        for category in sorted(set.intersection(*categories))
        if not is_format(category) and 0 < window.matcher.share(Subject((category,)))[0] < 0.9
    ]


def _describing_category(
    names: Sequence[str], window: WindowStatistics, said: Sequence[str]
) -> tuple[str, ...]:
    """The shared category that is closest to these titles, in a tuple that is empty if none is."""
    knowledge = window.matcher.knowledge
    middle = np.sum([knowledge.named(name) for name in names], axis=0)

    def fit(category: str) -> float:
        return float(unit(knowledge.centroid(("category", category))) @ middle)

    unsaid = [name for name in _shared_categories(names, window) if name not in said]
    return tuple(sorted(unsaid, key=fit)[-1:])
