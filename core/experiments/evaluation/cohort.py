"""Which users take part."""

from collections.abc import Collection

import numpy as np

from ...datasets import Dataset
from ...domain import Unavailable, rng_for
from ...tasks.settings import PICKS


def draw_cohort(
    dataset: Dataset,
    users: int,
    seed: int = 0,
    *,
    min_train: int = 1,
    first: Collection[str] = (),
) -> list[str]:
    """Up to `users` user ids, starting with those who qualify for every setting.

    A smaller cohort is the start of a larger one, so their runs share profiles. The users in
    `first` come before all others.
    """
    order = _draw_order(dataset, seed, min_train)
    if not len(order):
        wanted = "two events" if min_train == 1 else f"{min_train} training events"
        raise Unavailable(f"No user of '{dataset.name}' has the {wanted} that this needs.")
    if first:
        favoured = np.isin(order, [dataset.user_position(u) for u in first if u in dataset])
        order = np.concatenate([order[favoured], order[~favoured]])
    return dataset.user_ids(order[:users])


def partner(dataset: Dataset, user: str, seed: int = 0) -> str:
    """Whose profile `swapped` gives the user: the one drawn before them; for the first, after."""
    order = _draw_order(dataset, seed, 1)
    if len(order) < 2:
        raise Unavailable("Swapping profiles takes two users with at least two events each.")
    place = int((order == dataset.user_position(user)).argmax())
    return dataset.user_ids([order[abs(place - 1)]])[0]


def _draw_order(dataset: Dataset, seed: int, min_train: int) -> np.ndarray:
    shuffled = rng_for(seed, "cohort").permutation(dataset.n_users)
    able = shuffled[dataset.train_counts[shuffled] >= min_train]
    settings_met = np.searchsorted(PICKS, dataset.held_out_counts[able], side="right")
    return able[np.argsort(-settings_met.astype(np.int8), kind="stable")]
