"""A run's results: a scorecard for each rater, beside those of the references."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ...domain import Json, Unavailable, digest
from .personas.population import Population
from .raters.references import REFERENCES, reference_ratings
from .results import population_of, ratings_of
from .scoring.scorecard import score_checked
from .scoring.search import search_report
from .spec import DynamicsSpec
from .verdict import verdict

REFERENCE = "reference"
HEADLINES = (
    "variance_error",
    "mean_abs_icc_diff",
    "levels_passed",
    "trait_dir_pct",
    "trait_rho",
    "within_dir_pct",
    "within_rho",
)


@dataclass(frozen=True)
class Rated:
    """One rater's ratings. `engine` is `reference` for a reference rater, `file` for a file."""

    name: str
    engine: str
    ratings: pd.DataFrame
    prompt: str = ""


def scored_units(units: Sequence[Json]) -> list[Json]:
    """Those that a prompt search has not tuned on."""
    return [unit for unit in units if not unit["tuning"]]


def raters_of(spec: DynamicsSpec, units: Sequence[Json], population: Population) -> list[Rated]:
    """The engines' ratings of these units, a search's winner first, and then the references'."""
    raters = []
    for engine in spec.engines:
        for prompt, frame in reversed(ratings_of(units, engine.name).items()):
            name = f"{engine.name} ({prompt})" if spec.search else engine.name
            raters.append(Rated(name, engine.name, frame, prompt))
    for name in REFERENCES:
        frame = reference_ratings(name, population, seed=spec.seed, extra_states=spec.extra_states)
        raters.append(Rated(name, REFERENCE, frame))
    return raters


def summarise(spec: DynamicsSpec, units: Sequence[Json]) -> Json:
    scored = scored_units(units)
    texts = [part for unit in units for part in (unit["portrait"], *unit["days"])]
    summary: Json = {"verdict": "The prompt search is not finished.", "results": [], "raters": []}
    if scored:
        population = population_of(scored)
        cards = [
            scorecard(rated, population.personas, population.days, spec.scoring)
            for rated in raters_of(spec, scored, population)
        ]
        summary = from_scorecards(cards, spec.scoring)
    summary["texts"] = {
        "id": digest([[t["text"] for t in (u["portrait"], *u["days"])] for u in scored])[:6],
        "writer": spec.profile_engine.name,
        "written": sum(bool(text["text"]) for text in texts),
        "invalid": sum(not text["text"] for text in texts),
        "sentences_removed": sum(text["removed"] for text in texts),
    }
    tuned = [unit for unit in units if unit["tuning"]]
    summary["search"] = [
        {"engine": engine.name}
        | search_report(ratings_of(tuned, engine.name), ratings_of(scored, engine.name))
        for engine in (spec.engines if tuned else ())
    ]
    return summary


def scorecard(
    rated: Rated, population: pd.DataFrame | None, indicators: pd.DataFrame | None, scoring: str
) -> Json:
    """A rater's scores. They are empty if none of its replies was usable."""
    frame = rated.ratings
    card: Json = {
        "name": rated.name,
        "engine": rated.engine,
        "prompt": rated.prompt,
        "asked": len(frame),
        "invalid": int(frame["invalid"].astype(bool).sum()) if "invalid" in frame else 0,
    }
    try:
        return card | score_checked(frame, population, indicators, scoring=scoring)
    except Unavailable:
        return card | {"scoring": scoring, "personas": 0, "scores": {}}


def from_scorecards(cards: list[Json], scoring: str) -> Json:
    """A summary whose `scores`, `intervals` and `unavailable` are those of the first rater."""
    first, keys = cards[0], cards[-1]["scores"]
    return {
        "verdict": verdict(first),
        "scoring": scoring,
        "scores": first["scores"] or dict.fromkeys(keys),
        "intervals": first.get("intervals", {}),
        "unavailable": first.get("unavailable", dict.fromkeys(keys, "no reply was usable")),
        "results": [_result(card, metric) for card in cards for metric in HEADLINES],
        "raters": cards,
    }


def _result(card: Json, metric: str) -> Json:
    low, high = card.get("intervals", {}).get(metric, (None, None))
    return {
        "engine": card["engine"],
        "method": card["name"],
        "metric": metric,
        "mean": card["scores"].get(metric),
        "low": low,
        "high": high,
        "users": card["personas"],
        "invalid": card["invalid"],
    }
