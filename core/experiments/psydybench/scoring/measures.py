"""The statistics of a set of ratings that the screen and the equivalence tests share."""

from functools import cached_property

import numpy as np
import pandas as pd

from ....stats.lags import Lag, lag_one
from ....stats.panel import Association, Panel, Spread
from ..norms import State, norm_table

PILE_UP = 0.15  # more than this share of ratings at one end of a scale is a pile-up
_NEAR_END = 0.1 + 1e-9
_FEWEST_FOR_BETWEEN = 3


class Measures:
    """The statistics of one rater's ratings of `states`, in every bootstrap draw.

    Arrays are draws × states, or draws × `pairs` of core states. `corrected` chooses the corrected
    scoring over the published one. `repeated` is whether any persona has more than one day.
    """

    def __init__(self, panel: Panel, states: list[State], corrected: bool) -> None:
        self.panel = panel
        self.states = states
        self.corrected = corrected
        self.names = [state.name for state in states]
        self.values = panel.values(self.names)
        self.spread = Spread(panel, self.values)
        self.core = self.norm("core").astype(bool)
        targets = norm_table("cross_state_targets")
        self.pairs: pd.DataFrame = targets[
            targets["state_a"].isin(self.names) & targets["state_b"].isin(self.names)
        ]
        self.association = Association(
            panel, panel.values(self.pairs["state_a"]), panel.values(self.pairs["state_b"])
        )
        self.repeated = bool((self.spread.days > 1).any())

    def norm(self, attribute: str) -> np.ndarray:
        """Return one human norm, an attribute of `State`, for every state."""
        return np.array([getattr(state, attribute) for state in self.states])

    @property
    def comparable(self) -> bool:
        """Whether there are enough personas to correlate their means."""
        return len(self.panel.ids) >= _FEWEST_FOR_BETWEEN

    @cached_property
    def between_r(self) -> np.ndarray:
        """Each pair's correlation between personas, or NaN if they are too few."""
        return np.where(self.comparable, self.association.between, np.nan)

    @cached_property
    def lags(self) -> list[Lag]:
        """Each state's lag-1 dependence."""
        return [lag_one(self.panel, column) for column in self.values.T]

    def lag(self, attribute: str) -> np.ndarray:
        """Return one attribute of `Lag`, such as `slope`, as draws × states."""
        return np.stack([getattr(lag, attribute) for lag in self.lags], axis=1)

    @cached_property
    def ends(self) -> dict[str, np.ndarray]:
        """The share of ratings within 0.1 of each end of the scale."""
        seen = np.isfinite(self.values)
        return {
            "floor": self.panel.share(self.values <= self.norm("low") + _NEAR_END, seen),
            "ceiling": self.panel.share(self.values >= self.norm("high") - _NEAR_END, seen),
        }

    @property
    def piled_up(self) -> np.ndarray:
        """Whether each state's ratings pile up at either end of its scale."""
        return np.maximum(self.ends["floor"], self.ends["ceiling"]) > PILE_UP
