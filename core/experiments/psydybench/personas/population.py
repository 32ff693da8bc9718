"""Seeding a synthetic workforce from the human norms: the personas, and the facts of their days."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ....domain import Json, rng_for
from ..norms import TRAITS, norm_table, states
from .templates import phrases

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
DAY_TYPES = {"low": 0.15, "typical": 0.70, "high": 0.15}
_DAILY_VARIABLES = ("day_of_week", "work_location")
_REDRAWS = 5
_FULL_SIZE = 300


@dataclass(frozen=True)
class SeededPopulation:
    """Synthetic people as two tables: a row for each persona, and one for each persona and day."""

    personas: pd.DataFrame
    days: pd.DataFrame


def seed_population(
    personas: int = 300, days: int = 6, *, seed: int = 0, cultures: bool = False
) -> SeededPopulation:
    """Draw traits, baselines, demographics and daily indicators. Daily states are never drawn.

    Fewer than 300 personas are the first of those 300, so that a pilot's texts serve the full
    run. With `cultures` the personas are assigned to six nations in turn.
    """
    if cultures:
        size = personas
        people = _across_nations(size, seed)
    else:
        size = max(personas, _FULL_SIZE)
        people = _people(size, seed)
    ids = [f"P{number:04}" for number in range(1, size + 1)]
    names = phrases("portraits")["names"]
    rng = rng_for(seed, "names")
    people.insert(0, "persona_id", ids)
    people.insert(1, "name", [str(rng.choice(names[sex])) for sex in people["sex"]])
    all_days = _days(ids, days, rng_for(seed, "days"))
    return SeededPopulation(people.head(personas), all_days.head(personas * days))


def band(score: float) -> int:
    """Classify a trait score as 0 (low, under 3), 1 (middling) or 2 (high, over 5)."""
    if score < 3:
        return 0
    if score > 5:
        return 2
    return 1


def introduction(persona: Json) -> str:
    """Write a persona's demographics as a sentence."""
    married = "married" if persona["married"] == "yes" else "unmarried"
    who = "woman" if persona["sex"] == "female" else "man"
    role = "a manager" if persona["seniority"] == "manager" else "a member of staff"
    field = "a small sector" if persona["industry"] == "other" else persona["industry"]
    nation = persona.get("nation", "").replace("USA", "the USA")
    place = f" in {nation}" if nation else ""
    return (
        f"{persona['name']} is a {who} of {persona['age']}, {married}, who works in {field}"
        f"{place} as {role}, and has been with the same employer for "
        f"{persona['tenure_years']:.1f} years."
    )


def unusual(day: Json) -> list[tuple[str, float]]:
    """List a day's indicators with their distance from mid-range in SDs, the furthest first."""
    scored = [(name, (day[name] - middle) / sd) for name, middle, sd in _ranges()]
    return sorted(scored, key=lambda pair: -abs(pair[1]))


@cache
def _ranges() -> list[tuple[str, float, float]]:
    """List each indicator with the mean and SD that it is drawn from."""
    rows = norm_table("indicators")[["indicator", "min", "max"]].to_numpy()
    return [(name, (low + high) / 2, (high - low) / 4) for name, low, high in rows]


def draw_traits(count: int, shift: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Draw correlated Big Five scores, with each trait's mean moved by `shift` SDs."""
    norms = norm_table("big_five").set_index("trait").loc[list(TRAITS)]
    correlation = np.eye(len(TRAITS))
    for a, b, r in norm_table("big_five_correlations")[["trait_a", "trait_b", "r"]].to_numpy():
        i = TRAITS.index(a)
        j = TRAITS.index(b)
        correlation[i, j] = correlation[j, i] = r
    # Cholesky, because the signs of NumPy's default SVD differ between platforms.
    z = rng.multivariate_normal(shift, correlation, count, method="cholesky")
    scores = norms["mean"].to_numpy() + z * norms["sd"].to_numpy()
    return pd.DataFrame(scores.clip(1, 7), columns=list(TRAITS))


def draw_baselines(
    traits: pd.DataFrame, shift: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw each persona's baseline, their usual level, of every state.

    A baseline is a weighted sum of the traits plus noise, scaled to the human spread between
    people. Centring would cancel a nation's `shift`, so its effect through the weights is added
    back. The extra states have no weights and are independent of the traits.
    """
    norms = norm_table("big_five").set_index("trait").loc[list(TRAITS)]
    z = (traits[list(TRAITS)].to_numpy() - norms["mean"].to_numpy()) / norms["sd"].to_numpy()
    betas = norm_table("seeding_betas").pivot(index="state", columns="trait", values="beta")
    columns = {}
    for state in states(extra=True):
        beta = betas.loc[state.name, list(TRAITS)].to_numpy(float) if state.core else np.zeros(5)
        explained = z @ beta
        level = explained + rng.normal(0, np.sqrt(max(0.0, 1 - explained.var())), len(z))
        standard = (level - level.mean()) / (level.std() or 1) + beta @ shift
        baseline = state.mean + state.between_sd * standard
        columns[f"baseline_{state.name}"] = baseline.clip(state.low, state.high)
    return pd.DataFrame(columns)


def _people(count: int, seed: int, nation: dict[Any, Any] | None = None) -> pd.DataFrame:
    shift = np.array([nation[f"shift_{trait}"] if nation else 0.0 for trait in TRAITS])
    rng = rng_for(seed, "personas", nation["nation"] if nation else "")
    traits = draw_traits(count, shift, rng)
    baselines = draw_baselines(traits, shift, rng)
    return pd.concat([traits.round(2), baselines.round(4), _demographics(count, rng)], axis=1)


def _across_nations(count: int, seed: int) -> pd.DataFrame:
    nations = norm_table("cultures").to_dict("records")
    parts = []
    for first, nation in enumerate(nations[:count]):
        rows = pd.RangeIndex(first, count, len(nations))
        part = _people(len(rows), seed, nation).set_index(rows)
        parts.append(part.assign(nation=nation["nation"]))
    return pd.concat(parts).sort_index()


def _demographics(count: int, rng: np.random.Generator) -> pd.DataFrame:
    columns = {}
    for variable, rows in norm_table("demographics").groupby("variable", sort=False):
        row = rows.iloc[0]
        if variable in _DAILY_VARIABLES:
            continue
        if row["distribution"] == "categorical":
            columns[variable] = rng.choice(rows["level"].to_numpy(), count, p=rows["probability"])
            continue
        if row["distribution"] == "lognormal":
            values = rng.lognormal(np.log(row["centre"]), row["spread"], count)
        else:
            values = _bounded(row["centre"], row["spread"], row["min"], row["max"], count, rng)
        columns[variable] = _rounded(values.clip(row["min"], row["max"]), row["decimals"])
    return pd.DataFrame(columns)


def _days(ids: list[str], days: int, rng: np.random.Generator) -> pd.DataFrame:
    rows = len(ids) * days
    types = rng.choice(list(DAY_TYPES), (len(ids), days), p=list(DAY_TYPES.values()))
    if days >= 4:
        types[:, :2] = "low", "high"
    columns: dict[str, Any] = {
        "persona_id": np.repeat(ids, days),
        "day": np.tile(np.arange(1, days + 1), len(ids)),
        "weekday": [WEEKDAYS[day % len(WEEKDAYS)] for day in range(days)] * len(ids),
        "day_type": rng.permuted(types, axis=1).ravel(),
    }
    for row in norm_table("indicators").to_dict("records"):
        low, high = row["min"], row["max"]
        if row["kind"] == "binary":
            values = (rng.random(rows) < 0.25).astype(float)
        else:
            values = _bounded((low + high) / 2, (high - low) / 4, low, high, rows, rng)
        columns[row["indicator"]] = _rounded(values, row["decimals"])
    return pd.DataFrame(columns)


def _bounded(
    mean: float, sd: float, low: float, high: float, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw normal values. Those out of bounds are redrawn a few times, and then clipped."""
    values = rng.normal(mean, sd, count)
    for _ in range(_REDRAWS):
        outside = (values < low) | (values > high)
        values[outside] = rng.normal(mean, sd, outside.sum())
    return values.clip(low, high)


def _rounded(values: np.ndarray, decimals: float) -> np.ndarray:
    return values.round(int(decimals)) if decimals else values.round().astype(int)
