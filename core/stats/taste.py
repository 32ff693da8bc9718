"""Choosing a few of a person's ratings that stand for their whole taste.

An item has a liking vector (see `datasets/liking_vectors.py`), and so has a person. All ratings
here are shares of the scale, from 0 to 1.
"""

from dataclasses import dataclass

import numpy as np

TITLE_WEIGHT = 0.4  # how much of a person's taste one named title stands for
_NOISE = 0.2  # the standard deviation of a rating that nothing explains
_USUAL_LENGTH = 0.09  # of a well-known item's vector
_PRIOR_EVENTS = 5  # pseudo-events that shrink the person's own level
_LOVED = 0.7  # the least rating that can be called loved: four stars of five
_LET_DOWN = 0.6  # the highest that can be called a let-down: three stars
_BELOW_USUAL = 0.1  # how far under the person's own mean a let-down has to be
_GAP_WEIGHT = 0.5  # of a rating's distance from the crowd's, beside the rating itself
_MOST_SAID = 1.2  # the length of taste that a few titles can add up to
_RANK_COST = 0.25  # of each place that a rating is from the most extreme one


@dataclass(frozen=True)
class Ratings:
    """One person's ratings, with what other people gave each item, and each item's vector."""

    own: np.ndarray
    crowd: np.ndarray
    vectors: np.ndarray

    def taste(self) -> np.ndarray:
        """Estimate the person's vector, by ridge regression on their gaps to the crowd."""
        gaps = self.own - self.crowd
        gaps = gaps - gaps.sum() / (len(gaps) + _PRIOR_EVENTS)
        ridge = _NOISE**2 * np.eye(self.vectors.shape[1])
        return np.linalg.solve(self.vectors.T @ self.vectors + ridge, self.vectors.T @ gaps)

    def sides(self) -> np.ndarray:
        """Mark each rating as loved (1), a let-down (-1) or neither (0), for this person."""
        mean = self.own.mean()
        loved = self.own >= max(_LOVED, mean, np.quantile(self.own, 0.7)) - 1e-9
        let_down = self.own <= min(_LET_DOWN, mean - _BELOW_USUAL, np.quantile(self.own, 0.3))
        return loved.astype(int) - let_down

    def telling(self, sides: np.ndarray, loved: int, let_down: int) -> list[int]:
        """Choose up to so many ratings of each side, whose items best add up to the person's taste.

        The choice is greedy, and starts from the most extreme ratings. A lesser one must fit
        clearly better, so that the choice holds still when other people's events move the vectors.
        """
        left = {1: loved, -1: let_down, 0: 0}
        steps = TITLE_WEIGHT * sides[:, None] * direction(self.vectors)
        extremity = sides * (self.own + _GAP_WEIGHT * (self.own - self.crowd))
        ranks = np.zeros(len(sides))
        for side in (1, -1):
            latest_first = np.flatnonzero(sides == side)[::-1]
            in_order = latest_first[np.argsort(-extremity[latest_first].round(9), kind="stable")]
            ranks[in_order] = np.arange(len(in_order))
        taste = self.taste()
        missing = taste / max(1.0, float(np.linalg.norm(taste)) / _MOST_SAID)
        chosen: list[int] = []
        while free := [n for n, side in enumerate(sides) if left[side] and n not in chosen]:
            cost = ((steps[free] - missing) ** 2).sum(axis=1) + _RANK_COST * ranks[free]
            best = free[int(cost.round(9).argmin())]
            chosen.append(best)
            left[sides[best]] -= 1
            missing = missing - steps[best]
        return chosen


def direction(vectors: np.ndarray) -> np.ndarray:
    """Scale liking vectors to a length of 1. A little-known item's stays short, and says little."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, _USUAL_LENGTH))
