"""How much each place of a ranked list counts."""

import numpy as np


def rank_weights(length: int) -> np.ndarray:
    """Give the discounts of nDCG: 1 for the first place, 0.63 for the second, and so on."""
    return 1 / np.log2(np.arange(length) + 2)
