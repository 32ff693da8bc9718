"""Summing up how the steps moved when a trait was negated, as one attribution for each step."""

from collections.abc import Sequence

import numpy as np

from ...domain import Attribution, Step


def attributions_of(
    traits: Sequence[str],
    path: tuple[Step, ...],
    probes: Sequence[int],
    moves: np.ndarray,
    effects: np.ndarray,
    placebo: np.ndarray,
) -> list[list[Attribution]]:
    """Give a row of attributions for each of some traits, which were tested on the same `probes`.

    `moves` is the change from the typical unchanged run, and `effects` the mean change from all of
    them. Both are indexed by trait, probe and step. `placebo` is each step's change by chance.
    """
    moved = moves > 0
    first = moved & (moved.cumsum(axis=2) == 1)
    # A change is at most 1, so adding `first` prefers a probe where the effect was direct.
    best = (moves + first).argmax(axis=1).tolist()
    effect = effects.mean(axis=1).tolist()
    changed = moved.mean(axis=1).tolist()
    direct = first.mean(axis=1).tolist()
    by_chance = placebo.tolist()
    return [
        [
            Attribution(
                trait=trait,
                step=step.id,
                effect=round(effect[row][n], 4),
                placebo=round(by_chance[n], 4),
                changed=round(changed[row][n], 4),
                direct=round(direct[row][n], 4),
                example=probes[best[row][n]],
            )
            for n, step in enumerate(path)
        ]
        for row, trait in enumerate(traits)
    ]


def moved_steps(cells: Sequence[Attribution]) -> list[str]:
    """List the steps that a trait moved more than chance does or, with none, that it moved."""
    moved = [cell for cell in cells if cell.changed]
    above_noise = [cell for cell in moved if cell.effect > cell.placebo]
    return [cell.step for cell in above_noise or moved]


def example_probes(cells: Sequence[Attribution]) -> list[int]:
    """List the probes whose decisions a policy keeps, to show a trait's effect."""
    return sorted({cell.example for cell in cells if cell.example is not None})
