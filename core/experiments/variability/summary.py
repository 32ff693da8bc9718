"""How simulated ratings vary between and within users, beside the same users' real ratings."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...domain import Scale
from ...recommenders.references import REFERENCE_ENGINE
from ...stats.bootstrap import estimate, number
from ...stats.lags import FEWEST_DAYS, lag_one
from ...stats.panel import RESAMPLES, Association, Panel, Spread, log_ratio, ratio
from ...tasks import BINS, bin_labels, rating_bin
from .results import REAL, RatingShares, VariabilityScore, VariabilitySummary, VariabilityUnit
from .verdict import verdict


def summarise(units: Mapping[str, VariabilityUnit], scale: Scale) -> VariabilitySummary:
    """Measure how each agent's ratings vary, against the real ratings of the same items."""
    frame = _ratings(units)
    panel = Panel(frame, RESAMPLES if len(units) > 1 else 0)
    agents = {REAL: (REFERENCE_ENGINE, REAL, 0)}
    for position, answers in enumerate(
        zip(*(unit.answers for unit in units.values()), strict=True)
    ):
        invalid = sum(answer.invalid for answer in answers)
        agents[f"agent{position}"] = answers[0].engine, answers[0].method, invalid
    results = []
    histograms = []
    for column, (engine, method, invalid) in agents.items():
        values = panel.values([column])
        measured = _measure(panel, values, scale) | {"lag1_excess": _lag(panel, values)}
        results += [
            VariabilityScore(
                engine=engine,
                method=method,
                condition="held-out",
                metric=metric,
                **dict(estimate(draws)),
                users=users,
                invalid=invalid,
            )
            for metric, (draws, users) in measured.items()
            if column != REAL or not metric.startswith(("within_sd", "within_corr"))
        ]
        bins = [rating_bin(value, scale) for value in values[np.isfinite(values)]]
        shares = ratio(np.bincount(bins, minlength=BINS), np.array(len(bins)))
        histograms.append(RatingShares(engine=engine, method=method, shares=[*map(number, shares)]))
    days = frame.groupby("persona_id")["date"].nunique()
    return VariabilitySummary(
        verdict=verdict(results),
        results=results,
        users=len(units),
        ratings=len(frame),
        lag_users=int((days >= FEWEST_DAYS).sum()),
        bins=bin_labels(scale),
        histograms=histograms,
    )


def _ratings(units: Mapping[str, VariabilityUnit]) -> pd.DataFrame:
    """Make a row for each held-out item, with the real rating and a column for each agent.

    `Panel` takes a user as `persona_id`, and an item's place in the user's order as `day`.
    """
    rows = []
    for user, unit in units.items():
        for place, item in enumerate(unit.items):
            row = {"persona_id": user, "day": place, "date": item.day, REAL: item.rating}
            for position, answer in enumerate(unit.answers):
                row[f"agent{position}"] = answer.ratings[place]
            rows.append(row)
    return pd.DataFrame(rows)


def _measure(panel: Panel, values: np.ndarray, scale: Scale) -> dict[str, tuple[np.ndarray, int]]:
    """Give each metric's bootstrap draws, with the number of users behind it."""
    seen = np.isfinite(values)
    truth = np.where(seen, panel.values([REAL]), np.nan)
    own = Spread(panel, values)
    real = Spread(panel, truth)
    sd = np.sqrt(own.within)
    real_sd = np.sqrt(real.within)
    span = np.fmax.reduceat(values, panel.starts) - np.fmin.reduceat(values, panel.starts)
    spanned = np.where(own.days > 1, span / (scale.high - scale.low or 1), np.nan)
    at_ends = (values <= scale.low) | (values >= scale.high)
    anyone = int((own.days > 0).sum())
    repeated = int((own.days > 1).sum())
    measured = {
        "between_variance": (own.between, anyone),
        "within_variance": (own.within, repeated),
        "icc": (own.icc, anyone),
        "within_sd_ratio": (ratio(sd, real_sd), repeated),
        "within_sd_error": (np.abs(log_ratio(ratio(sd, real_sd), 1)), repeated),
        "scale_used": (panel.mean(spanned), repeated),
        "at_ends": (panel.share(at_ends, seen), anyone),
        "within_correlation": (Association(panel, values, truth).within, repeated),
    }
    return {metric: (draws[:, 0], users) for metric, (draws, users) in measured.items()}


def _lag(panel: Panel, values: np.ndarray) -> tuple[np.ndarray, int]:
    """Regress each day's mean rating on that of the user's previous rating day.

    Order within a sitting says nothing about time, so only users with three days count.
    """
    rated = panel.frame[["persona_id", "date"]].assign(value=values[:, 0]).dropna()
    daily = rated.groupby(["persona_id", "date"], as_index=False)["value"].mean()
    daily = daily[daily.groupby("persona_id")["date"].transform("size") >= FEWEST_DAYS]
    users = daily["persona_id"].nunique()
    if not users:
        return np.array([np.nan]), 0
    daily["day"] = daily.groupby("persona_id").cumcount()
    days = Panel(daily, RESAMPLES if users > 1 else 0)
    return lag_one(days, days.values(["value"])[:, 0]).excess, users
