"""Negative samplers. Each draws distinct item positions that the user never touched.

A draw costs time in proportion to its size; the orderings behind it are made once per dataset.
"""

from ...datasets import Dataset
from ...domain import Unavailable, choose
from .catalogue import matched, niche, popular, uniform
from .contemporaries import contemporary
from .protocol import Draw, Sampler

FAIR = "contemporary"  # the default: among these, only knowing the person helps
PAPER = "uniform"  # what the paper uses

SAMPLERS: dict[str, Sampler] = {
    PAPER: uniform,
    "popular": popular,
    "niche": niche,
    "matched": matched,
    FAIR: contemporary,
}


def usual_negatives(dataset: Dataset) -> str:
    """The sampler to show when none is asked for.

    The fair test needs every user's choices, which the part of a dataset in a run file lacks.
    """
    return PAPER if dataset.partial else FAIR


def draw_negatives(sampler: str, draw: Draw) -> list[int]:
    """`draw.count` item positions, or `Unavailable` if the sampler has too few to offer."""
    drawn = SAMPLERS[choose("sampler", sampler, SAMPLERS)](draw)
    if len(drawn) < draw.count:
        raise Unavailable(
            f"The {sampler} sampler needs {draw.count} items that the user never touched, and "
            f"'{draw.dataset.name}' offers only {len(drawn)}. Its profiles can still be read, and "
            "with ratings the rating task can be run."
        )
    return drawn
