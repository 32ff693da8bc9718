"""What the screen and the battery both measure in a set of ratings."""

from functools import cached_property

import numpy as np
import pandas as pd

from ....stats.lags import Lag, lag_one
from ....stats.panel import Association, Panel, Spread
from ..norms import State, norm_table

PILE_UP = 0.15
_NEAR_END = 0.1 + 1e-9
_FEWEST_FOR_BETWEEN = 3


class Measures:
    """Estimates for `states`, as draws × states, or draws × pairs of core states."""

    def __init__(self, panel: Panel, states: list[State], corrected: bool) -> None:
        self.panel, self.states, self.corrected = panel, states, corrected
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
        return np.array([getattr(state, attribute) for state in self.states])

    @property
    def comparable(self) -> bool:
        """Whether there are personas enough to correlate their means."""
        return len(self.panel.ids) >= _FEWEST_FOR_BETWEEN

    @cached_property
    def between_r(self) -> np.ndarray:
        return np.where(self.comparable, self.association.between, np.nan)

    @cached_property
    def lags(self) -> list[Lag]:
        return [lag_one(self.panel, column) for column in self.values.T]

    def lag(self, attribute: str) -> np.ndarray:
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
        return np.maximum(self.ends["floor"], self.ends["ceiling"]) > PILE_UP
