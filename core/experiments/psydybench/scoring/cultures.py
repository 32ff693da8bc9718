"""Across nations: do states relate alike, and do their means follow Hofstede's dimensions?"""

import numpy as np

from ....stats.bootstrap import estimate
from ....stats.panel import average, ratio
from ..norms import norm_table
from ..results import CultureScores, NationalMean, NationalTrend
from .measures import Measures

_FEWEST_NATIONS = 3


def across_cultures(measures: Measures) -> CultureScores | None:
    """Compare the ratings across nations. Returns None with fewer than three known nations."""
    panel = measures.panel
    spread = measures.spread
    if "nation" not in panel.frame:
        return None
    homes = panel.frame["nation"].iloc[panel.starts]
    table = norm_table("cultures")
    nations = table[table["nation"].isin(homes)]
    if len(nations) < _FEWEST_NATIONS:
        return None
    members = [(homes == nation).to_numpy(bool) for nation in nations["nation"]]
    correlations = []
    means = []
    for member in members:
        weights = panel.weights * member
        correlations.append(measures.association.pooled_under(weights))
        means.append(ratio(weights @ (spread.days * spread.means), weights @ spread.days))
    by_nation = np.stack(correlations, axis=-1)  # draws × pairs × nations
    mean = np.stack(means, axis=-1)  # draws × states × nations
    deviations = np.abs(by_nation - average(by_nation)[..., None])

    directions = []
    agrees = [np.full(len(mean), np.nan)]  # a blank column, in case no target applies
    for target in norm_table("culture_targets").to_dict("records"):
        if target["state"] in measures.names:
            levels = mean[:, measures.names.index(target["state"])]
            r = _pearson(levels, nations[target["dimension"]].to_numpy(float))
            agrees.append(np.where(np.isnan(r), np.nan, np.sign(r) == target["sign"]))
            named = {key: target[key] for key in ("dimension", "state", "sign")}
            directions.append(NationalTrend(**named, **dict(estimate(r))))
    return CultureScores(
        invariance=estimate(average(average(deviations))),
        dir_pct=estimate(100 * average(np.stack(agrees, axis=1))),
        directions=directions,
        means=[
            NationalMean(
                nation=nation,
                state=state,
                personas=int(members[n].sum()),
                **dict(estimate(mean[:, column, n])),
            )
            for n, nation in enumerate(nations["nation"])
            for column, state in enumerate(measures.names)
        ],
    )


def _pearson(levels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    a = (levels - levels.mean(axis=1, keepdims=True)).round(10)
    b = scores - scores.mean()
    return ratio(a @ b, np.sqrt((a * a).sum(axis=1) * (b @ b)))
