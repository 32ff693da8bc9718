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
    concerned = [cycle(_concerning(catalogue, trait, seen, rng)) for trait in traits]
    turns = cycle(concerned)
    targeted = max(_TARGETED, math.ceil(len(traits) / min(count, within)))
    probes = []
    for number in range(count):
        positives = [sources[i] for i in rng.permutation(len(sources))[: asked.probe_positives]]
        aimed = chain.from_iterable(islice(items, 1) for items in islice(turns, targeted))
        drawn = (sample[i] for i in rng.choice(len(sample), min(len(sample), 60), replace=False))
        pool = chain((e.item for e in positives), aimed, (i for i in drawn if i.id not in barred))
        items = list(islice(_distinct(pool), SIZE))
        question = asked.question(
            (items[i].showing(fields) for i in rng.permutation(len(items))),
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


def _concerning(
    catalogue: Catalogue, trait: Trait, seen: dict[str, Item], rng: np.random.Generator
) -> list[Item]:
    """List items new to the user that share the trait's subject, or else those that it cites."""
    evidence = [seen[item] for item in trait.evidence if item in seen]
    words = _words(trait.text)
    if evidence:
        # The words that the evidence shares are the subject; the others only say how much.
        words &= set().union(*map(_item_words, evidence))
    index, places = _index_of(catalogue)
    sample = catalogue.sample
    holders = [index[word] for word in sorted(words & index.keys())]
    weights = np.zeros(len(sample))
    first_word = np.zeros(len(sample), int)
    for number, positions in enumerate(holders):
        first_word[positions[weights[positions] == 0]] = number
        weights[positions] += math.log(1 + len(sample) / len(positions))
    weights[[places[item] for item in seen if item in places]] = 0
    best = weights.max(initial=0)
    if not best:
        return evidence
    matches = np.flatnonzero(weights >= best - 1e-9)
    matches = matches[first_word[matches].argsort(kind="stable")]
    return [sample[i] for i in rng.permutation(matches)[:SIZE]]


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
            )
        return _indexes[catalogue]
