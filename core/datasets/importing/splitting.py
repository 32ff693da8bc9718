"""Splits each user's history into training events and held-out ones."""

import numpy as np

from .histories import Histories


def training_counts(histories: Histories) -> np.ndarray:
    """Count each user's training events, which are the first four fifths of their history."""
    return np.bincount(histories.events["user"]) * 4 // 5
