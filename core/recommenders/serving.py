"""The `Recommender` protocol, and serving a recommender's rankings to a user page by page."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Literal, Protocol

from ..datasets import Dataset
from ..domain import Item, TraitscopeError


class Recommender(Protocol):
    """Any callable that ranks items for a user. In an A/B test, each recommender is one arm."""

    def __call__(self, user: str, picks: Sequence[str], count: int) -> Sequence[str]:
        """Return the ids of the best `count` items for the user, best first, or all it has.

        `picks` are the items that the user has picked in the simulation so far. It need not
        remember what it has served: `Server` skips that, and asks for enough.
        """


MOST_ARMS = 50  # every pair is compared, so the work grows with the square of their number


def require_few_arms(count: int, holder: str = "This test") -> None:
    """Raise an error above `MOST_ARMS` arms. `holder` names their source, such as a file."""
    if count > MOST_ARMS:
        raise TraitscopeError(
            f"{holder} has {count:,} arms, and a test can compare at most {MOST_ARMS}. "
            "Split them over several tests."
        )


Skip = Literal["unknown", "repeated", "known"]


class Server:
    """Serves one recommender's pages to one user, skipping items that cannot be shown.

    `skipped` collects those ids by reason: `unknown` to the dataset, `repeated` in one ranking, or
    already `known` from the user's training events.
    """

    def __init__(self, dataset: Dataset, recommender: Recommender, user: str) -> None:
        self._dataset = dataset
        self._recommender = recommender
        self._user = user
        self._known = set(dataset.item_positions(user)[0].tolist())
        self.skipped: dict[Skip, set[str]] = defaultdict(set)

    def page(self, size: int, shown: Collection[str] = (), picks: Sequence[str] = ()) -> list[Item]:
        """Serve up to `size` items that are in neither the user's training events nor `shown`."""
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
