"""How simulated ratings vary between and within users, beside the same users' real ratings."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...domain import Json, Scale
from ...stats.lags import FEWEST_DAYS, lag_one
from ...stats.panel import RESAMPLES, Association, Panel, Spread, estimate, log_ratio, number, ratio
from ...tasks import BINS, bin_labels, rating_bin

REAL = "real"
METRICS = {
    "between_variance": "Between-user variance",
    "within_variance": "Within-user variance",
    "icc": "ICC",
    "within_sd_ratio": "Within-user SD, as a share of the real one",
    "within_sd_error": "Within-user SD error",
    "scale_used": "Share of the scale that a user spans",
    "at_ends": "Share of ratings at the scale's ends",
    "within_correlation": "Within-user correlation with the truth",
    "lag1_excess": "Lag-1 slope across days, less that of shuffled days",
}


def summarise_variability(units: Mapping[str, Json], scale: Scale) -> Json:
    """Every agent is compared with the real ratings of just the items that it rated."""
    frame = pd.DataFrame(
        {"persona_id": user, "day": n, "date": item["day"], REAL: item["rating"]}
        | {f"agent{a}": answer["ratings"][n] for a, answer in enumerate(unit["answers"])}
        for user, unit in units.items()
        for n, item in enumerate(unit["items"])
    )
    panel = Panel(frame, RESAMPLES if len(units) > 1 else 0)
    agents: list[Json] = [{"engine": "reference", "method": REAL, "column": REAL, "invalid": 0}] + [
        {"engine": answer["engine"], "method": answer["method"], "column": f"agent{a}"}
        | {"invalid": sum(unit["answers"][a]["invalid"] for unit in units.values())}
        for a, answer in enumerate(next(iter(units.values()))["answers"])
    ]
    results, histograms = [], []
    for agent in agents:
        named = {"engine": agent["engine"], "method": agent["method"]}
        values = panel.values([agent["column"]])
        measured = _measure(panel, values, scale) | {"lag1_excess": _lag(panel, values)}
        results += [
            named
            | {"condition": "held-out", "metric": metric, **estimate(draws)}
            | {"users": users, "invalid": agent["invalid"]}
            for metric, (draws, users) in measured.items()
            if agent["method"] != REAL or not metric.startswith(("within_sd", "within_corr"))
        ]
        bins = [rating_bin(value, scale) for value in values[np.isfinite(values)]]
        shares = ratio(np.bincount(bins, minlength=BINS), np.array(len(bins)))
        histograms.append(named | {"shares": [number(share) for share in shares]})
    days = frame.groupby("persona_id")["date"].nunique()
    summary = {
        "results": results,
        "users": len(units),
        "ratings": len(frame),
        "lag_users": int((days >= FEWEST_DAYS).sum()),
        "bins": bin_labels(scale),
        "histograms": histograms,
    }
    return {"verdict": _verdict(summary)} | summary


def _measure(panel: Panel, values: np.ndarray, scale: Scale) -> dict[str, tuple[np.ndarray, int]]:
    seen = np.isfinite(values)
    truth = np.where(seen, panel.values([REAL]), np.nan)
    own, real = Spread(panel, values), Spread(panel, truth)
    sd, real_sd = np.sqrt(own.within), np.sqrt(real.within)
    span = np.fmax.reduceat(values, panel.starts) - np.fmin.reduceat(values, panel.starts)
    spanned = np.where(own.days > 1, span / (scale.high - scale.low or 1), np.nan)
    at_ends = (values <= scale.low) | (values >= scale.high)
    anyone, repeated = int((own.days > 0).sum()), int((own.days > 1).sum())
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
    """Each day's mean rating on that of the user's previous rating day.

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


def agent_name(row: Json, rows: list[Json]) -> str:
    """A row's method, with its engine where the results have several."""
    if row["method"] == REAL and row["engine"] == "reference":
        return "real users"
    several = len({other["engine"] for other in rows} - {"reference"}) > 1
    return f"{row['method']} · {row['engine']}" if several else row["method"]


def _verdict(summary: Json) -> str:
    rows = summary["results"]
    ratios = [r for r in rows if r["metric"] == "within_sd_ratio" and r["mean"] is not None]
    ratios = [r for r in ratios if r["engine"] != "reference"] or ratios
    if not ratios:
        return "No user has two usable ratings that differ, so variability cannot be compared."
    best, *others = sorted(ratios, key=lambda row: abs(np.log(max(row["mean"], 1e-9))))

    def value(metric: str, of: Json) -> float | None:
        same = (r for r in rows if (r["engine"], r["method"]) == (of["engine"], of["method"]))
        return next(r["mean"] for r in same if r["metric"] == metric)

    name = f"{best['method']} on {best['engine']}"
    who = f"With {name},"
    if others:
        second = others[0]
        lead = "" if _apart(best, second) else f", though not clearly ahead of {second['method']}"
        who = f"Of {len(ratios)} agents, {name} comes closest{lead}: its"
    bounds = (
        "" if best["low"] is None else f" (95% interval {best['low']:.2f} to {best['high']:.2f})"
    )
    sentence = (
        f"{who} ratings vary {best['mean']:.2f} times as much within a user as real ones{bounds}"
    )
    if (r := value("within_correlation", best)) is not None:
        sentence += f", and follow the real ups and downs at r = {r:.2f}"
    own, real = value("icc", best), value("icc", rows[0])
    if own is None or real is None:
        return f"{sentence}."
    return f"{sentence}. Its ICC is {own:.2f}, against {real:.2f} for the real users."


def _apart(first: Json, second: Json) -> bool:
    if None in (first["low"], first["high"], second["low"], second["high"]):
        return False
    return bool(first["low"] > second["high"] or second["low"] > first["high"])
