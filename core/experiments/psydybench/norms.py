"""The human norms and targets of PsyDyBench (Vaid & Whillans 2026), read from `data/norms`."""

import math
from dataclasses import dataclass
from functools import cache

import pandas as pd

from ...domain import DATA_DIR

TRAITS = ("extraversion", "agreeableness", "conscientiousness", "emotional_stability", "openness")


@dataclass(frozen=True, slots=True)
class State:
    """A daily state: its scale, and its mean, total SD and ICC among people."""

    name: str
    low: float
    high: float
    mean: float
    sd: float
    icc: float
    core: bool

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def between_sd(self) -> float:
        return self.sd * math.sqrt(self.icc)

    @property
    def within_sd(self) -> float:
        return self.sd * math.sqrt(1 - self.icc)

    @property
    def label(self) -> str:
        return label(self.name)

    def usual_range(self, baseline: float) -> tuple[float, float]:
        """Two daily SDs either side of a baseline, within the scale."""
        reach = 2 * self.within_sd
        return max(self.low, baseline - reach), min(self.high, baseline + reach)


@cache
def norm_table(name: str) -> pd.DataFrame:
    """A shipped table with its citations. It is shared: do not change it in place."""
    return pd.read_csv(DATA_DIR / "norms" / f"{name}.csv")


@cache
def all_states() -> dict[str, State]:
    """The four core states, then the three extra ones."""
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
    return [state for state in all_states().values() if state.core or extra]


def indicator_names() -> list[str]:
    return list(norm_table("indicators")["indicator"])


def published_leaderboard() -> pd.DataFrame:
    """The authors' scores for 36 models. They rated the authors' narratives, not ours."""
    return pd.read_csv(DATA_DIR / "published" / "psydybench.csv")


def label(name: str) -> str:
    """A state, trait or indicator in plain words."""
    groups = "behavioral_", "physical_", "social_", "psychological_", "digital_", "life_work_"
    group = next((group for group in groups if name.startswith(group)), "")
    words = name.removeprefix(group).replace("psych_", "psychological_").replace("avg_", "average_")
    return words.replace("_", " ").capitalize()
