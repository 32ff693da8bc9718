"""A run's stored units as tables. They hold everything, so nothing is seeded or written again."""

from collections.abc import Sequence

import pandas as pd

from ...domain import Json
from .norms import states
from .personas.population import Population


def population_of(units: Sequence[Json]) -> Population:
    """The personas with their portraits, and the days with their narratives."""
    personas = [unit["persona"] | {"portrait": unit["portrait"]["text"]} for unit in units]
    days = [
        {"persona_id": unit["persona"]["persona_id"]}
        | {name: day[name] for name in ("day", "weekday", "day_type")}
        | {name: values[n] for name, values in unit["indicators"].items()}
        | {"narrative": day["text"]}
        for unit in units
        for n, day in enumerate(unit["days"])
    ]
    return Population(pd.DataFrame(personas), pd.DataFrame(days))


def ratings_of(units: Sequence[Json], engine: str) -> dict[str, pd.DataFrame]:
    """An engine's ratings under each prompt. A day with no usable reply has empty values."""
    by_prompt: dict[str, list[Json]] = {}
    blank = dict.fromkeys((state.name for state in states()), float("nan"))
    for unit in units:
        for rating in unit["ratings"]:
            if rating["engine"] == engine:
                row = {"persona_id": unit["persona"]["persona_id"]}
                row |= {"day": rating["day"], "repeat": rating["repeat"]}
                row |= blank | rating.get("values", {}) | {"invalid": rating.get("invalid", "")}
                by_prompt.setdefault(rating["prompt"], []).append(row)
    return {prompt: pd.DataFrame(rows) for prompt, rows in by_prompt.items()}
