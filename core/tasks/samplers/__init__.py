"""Negative samplers: ways to draw the items that stand beside a user's held-out items.

Each draws distinct item positions that the user never touched. A draw takes time in proportion to
its size, because the orderings behind it are computed once per dataset.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...domain import Unavailable, choose
from .catalogue import matched, niche, popular, uniform
from .contemporaries import contemporary
from .protocol import NegativesRequest, Sampler

if TYPE_CHECKING:
    from ...datasets import Dataset

FAIR = "contemporary"  # the default: popularity and recency do not give the positives away
PAPER = "uniform"  # what the paper uses

SAMPLERS: dict[str, Sampler] = {
    PAPER: uniform,
    "popular": popular,
    "niche": niche,
    "matched": matched,
    FAIR: contemporary,
}


def usual_negatives(dataset: Dataset) -> str:
    """Choose the sampler to show when none is asked for.

    The fair sampler needs every user's events, which the partial dataset in a run file lacks.
    """
    return PAPER if dataset.partial else FAIR


def draw_negatives(sampler: str, draw: NegativesRequest) -> list[int]:
    """Draw `draw.count` item positions, or raise `Unavailable` if the sampler has too few."""
    drawn = SAMPLERS[choose("sampler", sampler, SAMPLERS)](draw)
    if len(drawn) < draw.count:
        raise Unavailable(
            f"The {sampler} sampler needs {draw.count} items that the user never touched, and "
            f"'{draw.dataset.name}' offers only {len(drawn)}. Its profiles can still be read, and "
            "with ratings the rating task can be run."
        )
    return drawn
