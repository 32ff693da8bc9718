"""A run as plain files: to read its texts, to rate them elsewhere, or to score it again."""

import re
from collections.abc import Sequence

import pandas as pd

from ...domain import Json, Unavailable
from .results import population_of
from .spec import DynamicsSpec
from .summary import raters_of, scored_units


def run_tables(spec: DynamicsSpec, units: Sequence[Json]) -> dict[str, pd.DataFrame]:
    """By file name: the scored personas, their days, and each rater's ratings."""
    scored = scored_units(units)
    if not scored:
        raise Unavailable("This run has not rated any persona that counts towards its scores.")
    population = population_of(scored)
    tables = {"personas.csv": population.personas, "days.csv": population.days}
    for rated in raters_of(spec, scored, population):
        stem = re.sub(r"[^\w.]+", "-", rated.name).strip("-")
        tables[f"ratings-{stem}.csv"] = rated.ratings
    return tables
