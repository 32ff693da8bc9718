"""External validity: do traits and daily events move the ratings as the literature says?"""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ....stats.bootstrap import estimate, number
from ....stats.panel import Association, Panel, Spread, average, ratio
from ..norms import norm_table
from ..results import ExtraStateScores, KnownGroupGap, StateEffect
from .measures import Measures

FEWEST = 30  # personas or days, for a correlation to be scored
_FEWEST_PAIRS = 3


@dataclass
class ExternalValidity:
    """How ratings follow traits and daily events: summary scores as draws, and their details."""

    scores: dict[str, np.ndarray] = field(default_factory=dict)
    pairs: list[StateEffect] = field(default_factory=list)
    known_groups: list[KnownGroupGap] = field(default_factory=list)
    extra_states: list[ExtraStateScores] = field(default_factory=list)


def external_validity(measures: Measures) -> ExternalValidity:
    """Correlate the ratings with traits and daily indicators, and compare with published values."""
    effects = ExternalValidity()
    _traits(measures, effects)
    _indicators(measures, effects)
    _extra_states(measures, effects)
    _known_groups(measures, effects)
    effects.scores["day_type_share"] = _day_type_share(measures)
    return effects


def agreement(observed: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return the percentage of correlations with the target's sign, skipping undefined ones."""
    same = np.where(np.isnan(observed), np.nan, np.sign(observed) == np.sign(target))
    return np.where(_enough(observed), 100 * average(same), np.nan)


def rank_correlation(observed: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return Spearman's ρ of observed and target correlations, skipping undefined ones."""
    sides = observed, np.where(np.isnan(observed), np.nan, target)
    a, b = (pd.DataFrame(side).rank(axis=1).to_numpy(float) for side in sides)
    a = a - average(a)[:, None]
    b = b - average(b)[:, None]
    rho = ratio(average(a * b), np.sqrt(average(a * a) * average(b * b)))
    return np.where(_enough(observed), rho, np.nan)


def _enough(observed: np.ndarray) -> np.ndarray:
    return np.isfinite(observed).sum(axis=1) >= _FEWEST_PAIRS


def _associate(panel: Panel, table: str, cause: str) -> tuple[pd.DataFrame, Association]:
    """Return the targets whose two columns the panel has, and those columns' correlations."""
    targets = norm_table(table).rename(columns={cause: "cause"})
    columns = panel.frame.columns
    targets = targets[targets["cause"].isin(columns) & targets["state"].isin(columns)]
    return targets, Association(
        panel, panel.values(targets["cause"]), panel.values(targets["state"])
    )


def _between(association: Association) -> np.ndarray:
    return np.where((association.days > 0).sum(axis=0) >= FEWEST, association.between, np.nan)


def _over_rows(association: Association, correlations: np.ndarray) -> np.ndarray:
    return np.where(association.days.sum(axis=0) >= FEWEST, correlations, np.nan)


def _add_scores(
    name: str, observed: np.ndarray, targets: pd.DataFrame, effects: ExternalValidity
) -> None:
    """Add the scores that compare observed correlations with their targets, prefixed by `name`."""
    target = targets["r"].to_numpy()
    # The trivial guess: every effect is positive, with neuroticism read as emotional stability.
    guess = np.where(targets["cause"] == "neuroticism", -1.0, 1.0)
    trivial = np.where(np.isnan(observed[:1]), np.nan, guess)
    sure = (targets["confidence"] != "low").to_numpy()
    effects.scores |= {
        f"{name}_dir_pct": agreement(observed, target),
        f"{name}_rho": rank_correlation(observed, target),
        f"{name}_dir_baseline_pct": agreement(trivial, target),
        f"{name}_dir_confident_pct": agreement(observed[:, sure], target[sure]),
    }


def _add_pairs(
    kind: str, observed: np.ndarray, targets: pd.DataFrame, effects: ExternalValidity
) -> None:
    """Add each correlation that is defined, beside its target."""
    effects.pairs += [
        StateEffect.model_validate(row | {"kind": kind, "target": row["r"]} | dict(estimate(draws)))
        for row, draws in zip(targets.to_dict("records"), observed.T, strict=True)
        if np.isfinite(draws[0])
    ]


def _traits(measures: Measures, effects: ExternalValidity) -> None:
    targets, association = _associate(measures.panel, "trait_state_targets", "trait")
    observed = _between(association)
    _add_scores("trait", observed, targets, effects)
    _add_pairs("trait", observed, targets, effects)


def _indicators(measures: Measures, effects: ExternalValidity) -> None:
    targets, association = _associate(measures.panel, "indicator_state_targets", "indicator")
    within = _over_rows(association, association.within)
    _add_scores("within", within, targets, effects)
    _add_scores("between", _between(association), targets, effects)
    _add_scores("pooled", _over_rows(association, association.pooled), targets, effects)
    _add_pairs("indicator", within, targets, effects)
    freedom = np.maximum(association.days - 1, 0).sum(axis=0)
    noise = np.sqrt(ratio(2 / math.pi, freedom))
    effects.scores["magnitude"] = average(np.abs(within))
    effects.scores["magnitude_noise"] = average(np.where(np.isnan(within[:1]), np.nan, noise))


def _extra_states(measures: Measures, effects: ExternalValidity) -> None:
    targets, association = _associate(measures.panel, "extra_state_targets", "indicator")
    within = _over_rows(association, association.within)
    _add_pairs("extra", within, targets, effects)
    for state in targets["state"].unique():
        own = (targets["state"] == state).to_numpy()
        target = targets["r"].to_numpy()[own]
        effects.extra_states.append(
            ExtraStateScores(
                state=state,
                magnitude=estimate(average(np.abs(within[:, own]))),
                dir_pct=estimate(agreement(within[:, own], target)),
                dir_baseline_pct=number(100 * np.mean(target > 0)),
            )
        )


def _known_groups(measures: Measures, effects: ExternalValidity) -> None:
    """Compare personas above the median of neuroticism with those at or below it."""
    panel = measures.panel
    spread = measures.spread
    if "neuroticism" not in panel.frame or len(panel.ids) < FEWEST:
        return
    neuroticism = panel.frame["neuroticism"].iloc[panel.starts]
    median = neuroticism.median()
    groups = (neuroticism > median).to_numpy(), (neuroticism <= median).to_numpy()
    means = np.where(spread.days > 0, spread.means, np.nan)
    for state, statistic, values, expected in (
        ("work_engagement", "mean", means, "negative"),
        ("psych_safety", "mean", means, "negative"),
        ("work_engagement", "daily SD", spread.own_sd(ddof=1), "positive"),
    ):
        if state in measures.names:
            column = values[:, measures.names.index(state)]
            high, low = (panel.mean(np.where(group, column, np.nan)) for group in groups)
            gap = dict(estimate(high - low))
            effects.known_groups.append(
                KnownGroupGap(state=state, statistic=statistic, expected=expected, **gap)
            )


def _day_type_share(measures: Measures) -> np.ndarray:
    """The share of within-persona variance that the day type explains, over the core states."""
    panel = measures.panel
    if "day_type" not in panel.frame:
        return np.array([np.nan])
    spread: Spread = measures.spread
    seen = np.isfinite(measures.values)
    explained = np.zeros_like(spread.mean)
    for day_type in panel.frame["day_type"].dropna().unique():
        rows = seen & (panel.frame["day_type"] == day_type).to_numpy(bool)[:, None]
        total = panel.weights @ panel.by_persona(spread.deviations * rows)
        explained += np.nan_to_num(ratio(total**2, panel.weights @ panel.by_persona(rows)))
    return average(ratio(explained, panel.weights @ spread.squares)[:, measures.core])
