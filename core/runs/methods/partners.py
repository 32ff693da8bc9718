"""The users of a default evaluation, for work that must meet the same ones."""

from collections.abc import Collection

from ...datasets import Dataset
from ...domain import Unavailable
from ..cohort import Population


def draw_cohort(
    dataset: Dataset,
    users: int,
    seed: int = 0,
    *,
    min_train: int = 1,
    first: Collection[str] = (),
) -> list[str]:
    """Up to `users` ids: those in `first`, those who qualify for every setting, then the rest."""
    return Population.of(dataset, "longest", seed, min_train=min_train).draw(users, first)


def partner(dataset: Dataset, user: str, seed: int = 0) -> str:
    """Whose profile `swapped` gives the user: the one drawn before them; for the first, after."""
    order = Population.of(dataset, "longest", seed).order
    if len(order) < 2:
        raise Unavailable("Swapping profiles takes two users with at least two events each.")
    place = int((order == dataset.user_position(user)).argmax())
    return dataset.user_ids([order[abs(place - 1)]])[0]
