"""From whatever a recommender returns to a page, with a count of what had to be skipped."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Literal

from ..datasets import Dataset
from ..domain import Item
from .protocol import Recommender

Skip = Literal["unknown", "repeated", "known"]


class Server:
    """One recommender's pages for one user. `skipped` has the ids left out, by reason."""

    def __init__(self, dataset: Dataset, recommender: Recommender, user: str) -> None:
        self._dataset, self._recommender, self._user = dataset, recommender, user
        self._known = set(dataset.item_positions(user)[0].tolist())
        self.skipped: dict[Skip, set[str]] = defaultdict(set)

    def page(self, size: int, shown: Collection[str] = (), picks: Sequence[str] = ()) -> list[Item]:
        """Up to `size` items that are in neither the user's training events nor `shown`."""
        most = self._dataset.n_items
        count = min(size + len(shown), most)
        while True:
            ranked = self._recommender(self._user, list(picks), count)
            page = self._fill(ranked, size, shown)
            if len(page) == size or len(ranked) < count or count == most:
                return page
            count = min(2 * count + len(self._known), most)

    def _fill(self, ranked: Sequence[str], size: int, shown: Collection[str]) -> list[Item]:
        page: list[Item] = []
        met: set[str] = set()
        for id_ in ranked:
            if id_ in met:
                self.skipped["repeated"].add(id_)
            elif id_ in shown:
                pass
            elif not (item := self._dataset.items([id_]).get(id_)):
                self.skipped["unknown"].add(id_)
            elif self._dataset.positions_of([id_])[0] in self._known:
                self.skipped["known"].add(id_)
            else:
                page.append(item)
            met.add(id_)
            if len(page) == size:
                break
        return page
