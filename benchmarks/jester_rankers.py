"""A dozen rankers of known kinds, from random through top-rated to personalised and its reverse.

They are for a dataset whose true ratings are known, such as Jester. Each ranks the items that a
user has no event for, and is fitted on training events alone. The personal ones use neighbourhoods
of users, and so share no model with the agent.
"""

import numpy as np
import pandas as pd

from core.datasets import Dataset
from core.domain import rng_for

_NEIGHBOURS = 60
_PRIOR_WEIGHT = 2.0


def rankings(dataset: Dataset, length: int) -> pd.DataFrame:
    """Make a table of arm, user, item and rank."""
    users, items, ratings = dataset.training_events()
    rated = np.full((dataset.n_users, dataset.n_items), np.nan)
    rated[users, items] = ratings
    means = np.nanmean(rated, axis=0)
    gaps = rated - means
    personal = _personal_part(gaps - np.nanmean(gaps, axis=1, keepdims=True))
    rng = rng_for("rankers")
    noise = rng.standard_normal(rated.shape) * means.std()
    common = np.broadcast_to(means, rated.shape)
    scores = {
        "personalised": common + personal,
        "half personalised": common + personal / 2,
        "personalised with noise": common + personal + noise,
        "top-rated": common,
        "top-rated with noise": common + noise,
        "personal part only": personal,
        "reversed personal part": common - personal,
        "strongly reversed personal part": common - 2 * personal,
        "divisive": np.broadcast_to(np.nanstd(rated, axis=0), rated.shape),
        "random": rng.random(rated.shape),
        "only the reverse": -personal,
        "bottom-rated": -common,
    }
    user_ids = dataset.user_ids(range(dataset.n_users))
    item_ids = [item.id for item in dataset.items_at(range(dataset.n_items))]
    rows = []
    for position, user in enumerate(user_ids):
        known = np.concatenate(dataset.item_positions(user))
        fresh = np.setdiff1d(np.arange(dataset.n_items), known)
        for arm, score in scores.items():
            best = fresh[np.argsort(-score[position, fresh], kind="stable")[:length]]
            rows += [(arm, user, item_ids[item], rank) for rank, item in enumerate(best, 1)]
    return pd.DataFrame(rows, columns=["arm", "user", "item", "rank"])


def _personal_part(residuals: np.ndarray) -> np.ndarray:
    """Predict each residual from those of the most alike users."""
    present = ~np.isnan(residuals)
    filled = np.nan_to_num(residuals)
    unit = filled / np.maximum(np.linalg.norm(filled, axis=1, keepdims=True), 1e-9)
    alike = unit @ unit.T
    np.fill_diagonal(alike, 0)
    alike[alike < np.sort(alike, axis=1)[:, [-_NEIGHBOURS]]] = 0
    return np.asarray(alike @ filled / (alike @ present + _PRIOR_WEIGHT))
