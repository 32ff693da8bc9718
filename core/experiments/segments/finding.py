"""Finding users by any part of an id, by their segment, by a taste or by an item."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ...datasets import Dataset
from ...reading import TraitReader
from .results import Segment

_SHORTEST = 3  # a shorter query is in too many titles to mean one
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
    yield from _by_taste(dataset, query, reader, users, items)
    for segment in segments:
        if query.casefold() in segment.name.casefold():
            known = [dataset.user_position(user) for user in segment.users if user in dataset]
            yield np.array(known, int), "Their segment"
    events = np.flatnonzero(np.isin(items, dataset.items_named(query)))
    events = events[np.argsort(-dataset.popularity[items[events]], kind="stable")]
    events = events[~pd.Index(users[events]).duplicated()]
    chosen, which = np.unique(items[events], return_inverse=True)
    labels = [f"Chose {item.label}" for item in dataset.items_at(chosen)]
    yield users[events], np.array(labels, object)[which]


def _by_taste(
    dataset: Dataset, query: str, reader: TraitReader, users: np.ndarray, items: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Those who choose the subject far more than others do or, for a dislike, far less."""
    for taste in reader.read(query).tastes:
        if taste.subject.loose or taste.subject.example:
            continue
        sample = dataset.positions_of(item.id for item in dataset.sample)
        inside = np.array(sample)[reader.matcher.members(taste.subject)]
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
