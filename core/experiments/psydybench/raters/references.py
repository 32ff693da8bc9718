"""Reference raters, which draw ratings from known distributions to show what the scores mean."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ....domain import choose, rng_for
from ..norms import State, states
from ..personas.population import SeededPopulation

REFERENCES = {
    "human-norms": "Each persona's baseline plus noise of the human within-person SD.",
    "white-noise": "The human mean and total SD, with no regard to who is rating.",
    "constant": "The human mean, every day.",
}

_Process = Callable[[State, np.ndarray, np.random.Generator], np.ndarray]
_PROCESSES: dict[str, _Process] = {
    "human-norms": lambda state, baselines, rng: rng.normal(baselines, state.within_sd),
    "white-noise": lambda state, baselines, rng: rng.normal(state.mean, state.sd, len(baselines)),
    "constant": lambda state, baselines, rng: np.full(len(baselines), state.mean),
}


def reference_ratings(
    name: str, population: SeededPopulation, *, seed: int = 0, extra_states: bool = False
) -> pd.DataFrame:
    """Draw a reference rater's ratings of every day, cut to the scales and to one decimal."""
    draw = _PROCESSES[choose("reference rater", name, REFERENCES)]
    ratings = population.days[["persona_id", "day"]].copy()
    people = population.personas.set_index("persona_id").loc[ratings["persona_id"]]
    for state in states(extra_states):
        baselines = people[f"baseline_{state.name}"].to_numpy()
        values = draw(state, baselines, rng_for(seed, name, state.name))
        ratings[state.name] = values.clip(state.low, state.high).round(1)
    return ratings
