"""Amounts and kinds of event as a few levels. Only training events decide where they part."""

import numpy as np

from ...domain import Levels, Measure
from .event_kinds import KINDS

_MOST = 5


def to_levels(values: np.ndarray, train: np.ndarray, measure: Measure, unit: str) -> Levels | None:
    """Replace each value by its level. If the training values are all alike, there are none."""
    known = values[train & ~np.isnan(values)]
    distinct = np.unique(known)
    if len(distinct) < 2:
        values[:] = np.nan
        return None
    if measure == "kind":
        cuts = distinct[1:]
        names = [KINDS[int(rank)] for rank in distinct]
        values[~np.isin(values, distinct)] = np.nan
    else:
        cuts = distinct[1:] if len(distinct) <= _MOST else _cuts(known, distinct)
        names = _ranges(cuts, whole=not np.any(distinct % 1))
    values[:] = np.where(np.isnan(values), np.nan, 1 + np.searchsorted(cuts, values, "right"))
    return Levels(1.0, float(len(names)), 1.0, measure, unit, tuple(names))


def _cuts(amounts: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    """Fifths, since a few amounts are vast. Where the least fills two of them, it stands alone."""
    cuts = np.quantile(amounts, np.arange(1, _MOST) / _MOST, method="nearest")
    if cuts[1] == distinct[0]:
        above = amounts[amounts > distinct[0]]
        cuts = np.quantile(above, np.arange(_MOST - 1) / (_MOST - 1), method="nearest")
    rounded = np.unique([float(f"{cut:.2g}") for cut in cuts])
    rounded = rounded[(rounded > distinct[0]) & (rounded <= distinct[-1])]
    return rounded if len(rounded) else np.unique(cuts[cuts > distinct[0]])


def _ranges(cuts: np.ndarray, *, whole: bool) -> list[str]:
    names = [f"under {cuts[0]:,.10g}"]
    for low, high in zip(cuts, cuts[1:] - whole, strict=False):
        names.append(f"{low:,.10g}" + (f" to {high:,.10g}" if high > low else ""))
    return [*names, f"{cuts[-1]:,.10g} or more"]
