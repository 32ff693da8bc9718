"""Items as TF-IDF vectors of their categories, brand and title words."""

from typing import Any

import numpy as np

from ..datasets import Dataset
from ..reading.vocabulary import tokenise

_MOST_ITEMS = 50_000  # only this many of the most popular items get a vector


def content_vectors(dataset: Dataset, least_events: int = 0, words: bool = True) -> Any:
    """Make a sparse matrix with a unit row for each item that has so many training events.

    Without `words`, titles are left out.
    """
    from scipy.sparse import csr_array

    positions = np.argsort(-dataset.popularity, kind="stable")[:_MOST_ITEMS]
    positions = positions[dataset.popularity[positions] >= least_events]
    columns: dict[tuple[str, str], int] = {}
    cells: list[tuple[int, int]] = []
    for position, item in zip(positions.tolist(), dataset.items_at(positions), strict=True):
        features = [("category", name) for name in item.categories]
        if item.brand:
            features.append(("brand", item.brand))
        if words:
            features += [("term", term) for term in sorted(tokenise(item.title).terms)]
        for feature in dict.fromkeys(features):
            cells.append((position, columns.setdefault(feature, len(columns))))
    rows, features_at = np.array(cells, np.int64).reshape(-1, 2).T
    weights = np.log1p(len(positions) / np.bincount(features_at)[features_at])
    weights /= np.sqrt(np.bincount(rows, weights**2)[rows])
    return csr_array((weights, (rows, features_at)), shape=(dataset.n_items, len(columns)))
