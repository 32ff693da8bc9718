"""Summarising a run: a scorecard for each rater, beside those of the references."""

from collections.abc import Collection

import pandas as pd

from ...domain import Unavailable, digest
from .frames import RaterTable, population_of, raters_of, ratings_of, scored_units
from .results import DynamicsSummary, HeadlineScore, PersonaUnit, Scorecard, TextCounts
from .scoring.scorecard import score_checked
from .scoring.search import score_search
from .spec import DynamicsSpec
from .verdict import verdict

HEADLINES = (
    "variance_error",
    "mean_abs_icc_diff",
    "levels_passed",
    "trait_dir_pct",
    "trait_rho",
    "within_dir_pct",
    "within_rho",
)


def summarise(spec: DynamicsSpec, units: Collection[PersonaUnit]) -> DynamicsSummary:
    """Score every rater of a run, and report on its texts and on any prompt search."""
    scored = scored_units(units)
    tuned = [unit for unit in units if unit.tuning]
    summary = DynamicsSummary(verdict="The prompt search is not finished.", results=[], raters=[])
    if scored:
        population = population_of(scored)
        cards = [
            scorecard(rated, population.personas, population.days, spec.scoring)
            for rated in raters_of(spec, scored, population)
        ]
        summary = from_scorecards(cards)
    texts = [text for unit in units for text in (unit.portrait, *unit.days)]
    counts = TextCounts(
        id=digest([[text.text for text in (unit.portrait, *unit.days)] for unit in scored])[:6],
        writer=spec.profile_engine.name,
        written=sum(bool(text.text) for text in texts),
        invalid=sum(not text.text for text in texts),
        sentences_removed=sum(text.removed for text in texts),
    )
    searches = []
    if tuned:
        for engine in spec.engines:
            tuning = ratings_of(tuned, engine.name)
            searches.append(score_search(engine.name, tuning, ratings_of(scored, engine.name)))
    return summary.model_copy(update={"texts": counts, "search": searches})


def scorecard(
    rated: RaterTable,
    population: pd.DataFrame | None,
    indicators: pd.DataFrame | None,
    scoring: str,
) -> Scorecard:
    """Score one rater. If it gave no usable rating, the scorecard only counts its replies."""
    frame = rated.ratings
    try:
        card = score_checked(frame, population, indicators, scoring=scoring)
    except Unavailable:
        card = Scorecard(scoring=scoring, personas=0, scores={})
    invalid = int(frame["invalid"].astype(bool).sum()) if "invalid" in frame else 0
    rater = {"name": rated.name, "engine": rated.engine, "prompt": rated.prompt}
    return card.model_copy(update=rater | {"asked": len(frame), "invalid": invalid})


def from_scorecards(cards: list[Scorecard]) -> DynamicsSummary:
    """Make a summary that leads with the first scorecard.

    The last one must have scores, as a reference's or a checked file's always does.
    """
    first = cards[0]
    keys = cards[-1].scores
    no_reply = dict.fromkeys(keys, "no reply was usable")
    return DynamicsSummary(
        verdict=verdict(first),
        scoring=first.scoring,
        scores=first.scores or dict.fromkeys(keys),
        intervals=first.intervals,
        unavailable=first.unavailable if first.scores else no_reply,
        results=[_headline(card, metric) for card in cards for metric in HEADLINES],
        raters=cards,
    )


def _headline(card: Scorecard, metric: str) -> HeadlineScore:
    return HeadlineScore(
        engine=card.engine,
        method=card.name,
        metric=metric,
        **dict(card.score(metric)),
        users=card.personas,
        invalid=card.invalid,
    )
