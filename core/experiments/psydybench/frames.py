"""A run's stored units as data frames, for scoring and for export."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from ...domain import Json, Unavailable
from ...recommenders.references import REFERENCE_ENGINE
from .norms import states
from .personas.population import SeededPopulation
from .raters.references import REFERENCES, reference_ratings
from .results import PersonaUnit
from .spec import DynamicsSpec


@dataclass(frozen=True)
class RaterTable:
    """One rater's ratings. `engine` is `reference` for a reference rater, `file` for a file."""

    name: str
    engine: str
    ratings: pd.DataFrame
    prompt: str = ""


def scored_units(units: Iterable[PersonaUnit]) -> list[PersonaUnit]:
    """Keep the personas that count towards the scores: those no prompt search was tuned on."""
    return [unit for unit in units if not unit.tuning]


def population_of(units: Sequence[PersonaUnit]) -> SeededPopulation:
    """Rebuild the tables of personas and days from stored units, with their texts."""
    personas = [unit.persona | {"portrait": unit.portrait.text} for unit in units]
    days = []
    for unit in units:
        for n, day in enumerate(unit.days):
            days.append(
                {
                    "persona_id": unit.persona_id,
                    "day": day.day,
                    "weekday": day.weekday,
                    "day_type": day.day_type,
                    **{name: values[n] for name, values in unit.indicators.items()},
                    "narrative": day.text,
                }
            )
    return SeededPopulation(pd.DataFrame(personas), pd.DataFrame(days))


def ratings_of(units: Sequence[PersonaUnit], engine: str) -> dict[str, pd.DataFrame]:
    """Tabulate an engine's ratings under each prompt. An unusable reply leaves empty values."""
    by_prompt: dict[str, list[Json]] = {}
    blank = dict.fromkeys((state.name for state in states()), float("nan"))
    for unit in units:
        for rating in unit.ratings:
            if rating.engine == engine:
                row = {"persona_id": unit.persona_id, "day": rating.day, "repeat": rating.repeat}
                row |= blank | rating.values | {"invalid": rating.invalid}
                by_prompt.setdefault(rating.prompt, []).append(row)
    return {prompt: pd.DataFrame(rows) for prompt, rows in by_prompt.items()}


def raters_of(
    spec: DynamicsSpec, units: Sequence[PersonaUnit], population: SeededPopulation
) -> list[RaterTable]:
    """Collect the ratings of each engine, a search's winner first, and then of each reference."""
    raters = []
    for engine in spec.engines:
        for prompt, frame in reversed(ratings_of(units, engine.name).items()):
            name = f"{engine.name} ({prompt})" if spec.search else engine.name
            raters.append(RaterTable(name, engine.name, frame, prompt))
    for name in REFERENCES:
        frame = reference_ratings(name, population, seed=spec.seed, extra_states=spec.extra_states)
        raters.append(RaterTable(name, REFERENCE_ENGINE, frame))
    return raters


def exported_frames(spec: DynamicsSpec, units: Iterable[PersonaUnit]) -> dict[str, pd.DataFrame]:
    """Return the tables to export, by file name: personas, days, and each rater's ratings."""
    scored = scored_units(units)
    if not scored:
        raise Unavailable("This run has not rated any persona that counts towards its scores.")
    population = population_of(scored)
    frames = {"personas.csv": population.personas, "days.csv": population.days}
    for rated in raters_of(spec, scored, population):
        stem = re.sub(r"[^\w.]+", "-", rated.name).strip("-")
        frames[f"ratings-{stem}.csv"] = rated.ratings
    return frames
