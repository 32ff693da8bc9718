"""Finding users by any part of an id, by their segment, by a taste or by an item."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ...datasets import Dataset
from ...reading import Subject, TraitReader
from .results import Segment

_SHORTEST = 3  # a shorter query is in too many titles to mean one
_MATCHED_BY_MEANING = 500  # the most chosen items; that is slower than matching a category
_LEANING = 1.5  # a taste is this many times everyone's share of choices


def find_users(
    dataset: Dataset,
    query: str,
    reader: TraitReader,
    segments: Sequence[Segment] = (),
    limit: int = 20_000,
) -> tuple[pd.DataFrame, int]:
    """Search for users. Return up to `limit`, the best match first, and how many match in all.

    Tastes and items are looked up in training events, so a user needs no profile to be found.
    """
    query = query.strip()
    if (named := re.sub(r"(?i)^user\s+", "", query)) in dataset:
        query = named
    matches = list(_matches(dataset, query, reader, segments))
    every = np.concatenate([positions for positions, _ in matches])
    firsts = np.flatnonzero(~pd.Index(every).duplicated())
    shown = firsts[:limit]
    reasons = np.concatenate([np.broadcast_to(np.array(w, object), len(at)) for at, w in matches])
    users = dataset.user_ids(every[shown])
    segment_of = {u: s.name for s in segments for u in s.users}
    table = {
        "User": users,
        "Events": (dataset.train_counts + dataset.held_out_counts)[every[shown]],
        "Segment": [segment_of.get(user, "") for user in users] if segments else None,
        "Found by": reasons[shown] if query else None,
    }
    return pd.DataFrame({k: v for k, v in table.items() if v is not None}), len(firsts)


def _matches(
    dataset: Dataset, query: str, reader: TraitReader, segments: Sequence[Segment]
) -> Iterator[tuple[np.ndarray, str | np.ndarray]]:
    """Users' positions, with the reason for all of them or for each."""
    if query in dataset:
        yield np.array([dataset.user_position(query)]), "Their id"
    yield dataset.users_containing(query), "Their id"
    if len(query) < _SHORTEST:
        return
    users, items, _ = dataset.training_events()
    titled = dataset.items_named(query)
    if not (len(titled) and " " in query):  # "star wars" is a title, and no taste for War
        yield from _by_taste(dataset, query, reader, users, items)
    for segment in segments:
        if query.casefold() in segment.name.casefold():
            known = [dataset.user_position(user) for user in segment.users if user in dataset]
            yield np.array(known, int), "Their segment"
    events = np.flatnonzero(np.isin(items, titled))
    events = events[np.argsort(-dataset.popularity[items[events]], kind="stable")]
    events = events[~pd.Index(users[events]).duplicated()]
    chosen, which = np.unique(items[events], return_inverse=True)
    labels = [f"Chose {item.label}" for item in dataset.items_at(chosen)]
    yield users[events], np.array(labels, object)[which]


def _items_of(
    dataset: Dataset, reader: TraitReader, subject: Subject
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the items that were looked at, and of those that are of the subject."""
    if not subject.loose:
        sample = np.array(dataset.positions_of(item.id for item in dataset.sample))
        return sample, sample[reader.matcher.members(subject)]
    sample = np.argsort(-dataset.popularity, kind="stable")[:_MATCHED_BY_MEANING]
    matches = np.array(reader.matcher.match(subject, dataset.items_at(sample)))
    return sample, sample[matches > 0.5]


def _by_taste(
    dataset: Dataset, query: str, reader: TraitReader, users: np.ndarray, items: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Those who choose the subject far more than others do or, for a dislike, far less."""
    for taste in reader.read(query).tastes:
        if taste.subject.example:
            continue
        sample, inside = _items_of(dataset, reader, taste.subject)
        known, hits = (
            np.bincount(users[np.isin(items, among)], minlength=dataset.n_users)
            for among in (sample, inside)
        )
        usual = hits.sum() / max(known.sum(), 1)
        # Drawn towards the usual share, so that one choice of one is not the strongest taste.
        shares = (hits + 5 * usual) / (known + 5)
        if taste.affinity < 0:
            found = np.flatnonzero(shares < usual / _LEANING)
        else:
            found = np.flatnonzero(shares > min(usual * _LEANING, (1 + usual) / 2))
        found = found[np.argsort(-abs(shares[found] - usual), kind="stable")]
        said = np.array([f"{taste.subject.label}: {n}% of choices" for n in range(101)], object)
        yield found, said[np.rint(100 * hits[found] / known[found]).astype(int)]
