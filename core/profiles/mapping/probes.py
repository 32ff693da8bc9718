"""Probes: the practice questions that traits are tested on. They use no held-out event."""

import math
import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, cycle, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...domain import Catalogue, Event, Instance, Item, Trait, digest, rng_for
from ...tasks import task_named

SIZE = 10
_TARGETED = 5
_WORD = re.compile(r"\w{3,}")


def make_probes(
    catalogue: Catalogue,
    train: Sequence[Event],
    traits: Sequence[Trait],
    *,
    user: str,
    task: str,
    count: int,
    window: int,
    seed: int,
    fields: Sequence[str],
    within: int = 3,
) -> list[Instance]:
    """Make `count` questions for a user, with candidates chosen to put their traits to the test.

    The traits take turns to add an item that they concern, so that each gets one `within` so many
    probes. The positives are training events from before the window, where there are any. Random
    items fill the rest. Only training items are kept out of those, so nothing depends on the
    held-out events. In one person's history every candidate is a training item, since there are no
    others.
    """
    asked = task_named(task)
    rng = rng_for(seed, user, task, "probes")
    seen = {event.item.id: event.item for event in train}
    sources = train[:-window] or train
    sample = catalogue.sample
    barred = () if catalogue.one_person else seen
    relevant = _relevant_items(catalogue, tuple(traits), tuple(seen.values()))
    concerned = [cycle(own.drawn(catalogue, rng)) for own in relevant]
    turns = cycle(concerned)
    targeted = max(_TARGETED, math.ceil(len(traits) / min(count, within)))
    probes = []
    for number in range(count):
        positives = [sources[i] for i in rng.permutation(len(sources))[: asked.probe_positives]]
        aimed = chain.from_iterable(islice(items, 1) for items in islice(turns, targeted))
        at_random = rng.choice(len(sample), min(len(sample), 60), replace=False)
        drawn = (sample[i] for i in at_random.tolist())
        pool = chain((e.item for e in positives), aimed, (i for i in drawn if i.id not in barred))
        items = list(islice(_distinct(pool), SIZE))
        question = asked.question(
            (items[i].showing(fields) for i in rng.permutation(len(items)).tolist()),
            key=digest(seed, user, task, "probe", number),
            picks=len(positives),
            scale=catalogue.scale,
        )
        ratings = {
            e.item.id: e.rating for e in positives if question.scale and e.rating is not None
        }
        chosen = items if catalogue.one_person and not ratings else [e.item for e in positives]
        probes.append(Instance(user, number, question, tuple(i.id for i in chosen), ratings))
    return probes


def _distinct(items: Iterator[Item]) -> Iterator[Item]:
    met = set()
    for item in items:
        if item.id not in met:
            met.add(item.id)
            yield item


class _Relevant(NamedTuple):
    """What a trait concerns: the sample's items that share its subject, and those that it cites."""

    positions: np.ndarray
    evidence: list[Item]

    def drawn(self, catalogue: Catalogue, rng: np.random.Generator) -> list[Item]:
        """Draw items new to the user that share the subject, or else give those that are cited."""
        if not len(self.positions):
            return self.evidence
        return [catalogue.sample[i] for i in rng.permutation(self.positions)[:SIZE].tolist()]


def _relevant_items(
    catalogue: Catalogue, traits: tuple[Trait, ...], seen: tuple[Item, ...]
) -> list[_Relevant]:
    """Find what each trait concerns. The latest answer is kept, since every task asks the same."""
    index = _index_of(catalogue)
    found = index.latest.get((traits, seen))
    if found is None:
        by_id = {item.id: item for item in seen}
        barred = np.array([index.ids[item] for item in by_id if item in index.ids], int)
        found = [_concerning(index, trait, by_id, barred) for trait in traits]
        index.latest.clear()
        index.latest[traits, seen] = found
    return found


def _concerning(
    index: "_Index", trait: Trait, seen: dict[str, Item], barred: np.ndarray
) -> _Relevant:
    evidence = [seen[item] for item in trait.evidence if item in seen]
    words = _words(trait.text)
    if evidence:
        # The words that the evidence shares are the subject; the others only say how much.
        words &= set().union(*map(_item_words, evidence))
    size = len(index.ids)
    holders = [index.words[word] for word in sorted(words) if word in index.words]
    weights = np.zeros(size)
    first_word = np.zeros(size, int)
    for number, positions in enumerate(holders):
        first_word[positions[weights[positions] == 0]] = number
        weights[positions] += math.log(1 + size / len(positions))
    weights[barred] = 0
    best = weights.max(initial=0)
    if not best:
        return _Relevant(np.zeros(0, int), evidence)
    matches = np.flatnonzero(weights >= best - 1e-9)
    return _Relevant(matches[first_word[matches].argsort(kind="stable")], evidence)


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in _WORD.findall(text.casefold())}


@lru_cache(maxsize=1_000)
def _item_words(item: Item) -> set[str]:
    decade = str(item.year // 10 * 10) if item.year else ""
    return _words(" ".join((item.title, item.brand, decade, *item.categories)))


class _Index(NamedTuple):
    """Positions in a catalogue's sample: of the items that have each word, and of each id."""

    words: dict[str, np.ndarray]
    ids: dict[str, int]
    latest: dict[object, list[_Relevant]]


_indexes: WeakKeyDictionary[Catalogue, _Index] = WeakKeyDictionary()
_indexing = threading.Lock()


def _index_of(catalogue: Catalogue) -> _Index:
    with _indexing:
        if catalogue not in _indexes:
            words = defaultdict(list)
            for position, item in enumerate(catalogue.sample):
                for word in _item_words(item):
                    words[word].append(position)
            _indexes[catalogue] = _Index(
                {word: np.array(positions) for word, positions in words.items()},
                {item.id: position for position, item in enumerate(catalogue.sample)},
                latest={},
            )
        return _indexes[catalogue]
