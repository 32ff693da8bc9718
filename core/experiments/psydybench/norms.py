"""The human norms and targets of PsyDyBench (Vaid & Whillans 2026), read from `data/norms`."""

import math
from dataclasses import dataclass
from functools import cache

import pandas as pd

from ...domain import DATA_DIR

TRAITS = ("extraversion", "agreeableness", "conscientiousness", "emotional_stability", "openness")


@dataclass(frozen=True, slots=True)
class State:
    """A daily state that personas rate, such as work engagement, with its human norms.

    `low` and `high` are the ends of its scale. `mean`, `sd` (total) and `icc` are as measured in
    people. The four `core` states make the headline scores.
    """

    name: str
    low: float
    high: float
    mean: float
    sd: float
    icc: float
    core: bool

    @property
    def width(self) -> float:
        """The length of the scale."""
        return self.high - self.low

    @property
    def between_sd(self) -> float:
        """The SD of people's own averages."""
        return self.sd * math.sqrt(self.icc)

    @property
    def within_sd(self) -> float:
        """The SD of one person's ratings from day to day."""
        return self.sd * math.sqrt(1 - self.icc)

    @property
    def label(self) -> str:
        """The state's name in plain words."""
        return label(self.name)

    def usual_range(self, baseline: float) -> tuple[float, float]:
        """Return the range of two daily SDs either side of a baseline, cut to the scale."""
        margin = 2 * self.within_sd
        return max(self.low, baseline - margin), min(self.high, baseline + margin)


@cache
def norm_table(name: str) -> pd.DataFrame:
    """Read a table of `data/norms`. The result is cached, so do not change it in place."""
    return pd.read_csv(DATA_DIR / "norms" / f"{name}.csv")


@cache
def all_states() -> dict[str, State]:
    """Return every state by name: the four core states, then the three extra ones."""
    return {
        row["state"]: State(
            row["state"],
            float(row["scale_min"]),
            float(row["scale_max"]),
            row["mean"],
            row["total_sd"],
            row["icc"],
            row["set"] == "core",
        )
        for row in norm_table("states").to_dict("records")
    }


def states(extra: bool = False) -> list[State]:
    """List the core states and, with `extra`, the extra ones too."""
    return [state for state in all_states().values() if state.core or extra]


def indicator_names() -> list[str]:
    """Name the daily indicators: the facts of a persona's day, such as hours of meetings."""
    return list(norm_table("indicators")["indicator"])


def published_leaderboard() -> pd.DataFrame:
    """Read the authors' scores for 36 models, which rated the authors' narratives, not ours."""
    return pd.read_csv(DATA_DIR / "published" / "psydybench.csv")


def label(name: str) -> str:
    """Turn the column name of a state, trait or indicator into plain words."""
    groups = "behavioral_", "physical_", "social_", "psychological_", "digital_", "life_work_"
    group = next((group for group in groups if name.startswith(group)), "")
    words = name.removeprefix(group).replace("psych_", "psychological_").replace("avg_", "average_")
    return words.replace("_", " ").capitalize()
