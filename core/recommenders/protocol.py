"""What a recommender must do."""

from collections.abc import Sequence
from typing import Protocol


class Recommender(Protocol):
    def __call__(self, user: str, picks: Sequence[str], count: int) -> Sequence[str]:
        """The ids of its best `count` items for the user, best first, or as many as it has.

        `picks` are the items that the user has picked in the simulation so far. It need not
        remember what it has served: `serving.Server` skips that, and asks for enough.
        """
