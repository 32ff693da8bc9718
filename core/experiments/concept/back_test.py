"""Real items treated as new: does their simulated appeal by segment match who really chose them?"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...datasets import Dataset
from ...domain import Item
from ...stats.intervals import from_resamples, resampled_totals
from .results import BackTest, ConceptUnit, TrialCell
from .unseen import identity

USEFUL_RATIO = 1.5
FEWEST_ITEMS = 5
FEWEST_CHOICES = 30


def trial_items(dataset: Dataset, users: Sequence[str], count: int) -> list[Item]:
    """Choose the items that the most users first met in their held-out events."""
    choosers: Counter[int] = Counter()
    for user in users if count else ():
        train, held_out = dataset.item_positions(user)
        choosers.update(np.setdiff1d(held_out, train).tolist())
    most = [position for position, times in choosers.most_common(count) if times > 1]
    return list({identity(item): item for item in dataset.items_at(most)}.values())


def back_test(
    units: Mapping[str, ConceptUnit], segments: Mapping[str, Sequence[str]], items: Sequence[Item]
) -> BackTest:
    """Compare each item's simulated appeal in each segment with how often it was really chosen."""
    counts = np.zeros((4, len(items), len(segments)))
    for column, members in enumerate(segments.values()):
        for trials in (units[user].trials for user in members):
            for row, item in enumerate(items):
                if (trial := trials.get(item.id)) and trial.meetings:
                    counts[:, row, column] += 1, trial.wins, trial.meetings, trial.really_chosen
    users, wins, meetings, real = counts
    sizes = {"items": int(real.any(axis=1).sum()), "choices": int(real.sum())}
    if len(segments) < 2 or sizes["items"] < FEWEST_ITEMS or sizes["choices"] < FEWEST_CHOICES:
        return BackTest(agreement="untested", items=sizes["items"], choices=sizes["choices"])

    expected = _if_alike(real, users)
    even_wins = _if_alike(wins, meetings)
    favoured = wins > even_wins + 1e-9
    by_item = np.column_stack(
        [
            (values * side).sum(axis=1)
            for side in (favoured, ~favoured)
            for values in (real, expected)
        ]
    )
    ratio, low, high = _ratio_with_interval(by_item[real.any(axis=1)])
    names = list(segments)
    return BackTest(
        agreement="good" if low > 1 and ratio >= USEFUL_RATIO else "poor",
        **sizes,
        ratio=ratio,
        low=low,
        high=high,
        cells=[
            TrialCell(
                title=items[at[0]].label,
                segment=names[at[1]],
                users=int(users[at]),
                share=wins[at] / meetings[at],
                choosers=int(real[at]),
                expected=expected[at],
                simulated=wins[at] / even_wins[at] if even_wins[at] else 1.0,
                real=real[at] / expected[at],
            )
            for at in zip(*np.nonzero(expected), strict=True)
        ],
    )


def _if_alike(choices: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """By item and segment, the choices to expect if every segment had the same taste.

    A segment that chooses more of everything keeps that, so it cannot pass for agreement.
    """
    usual = chances * choices.sum(axis=0) / np.maximum(chances.sum(axis=0), 1)
    return np.asarray(usual * (choices.sum(axis=1) / np.maximum(usual.sum(axis=1), 1e-9))[:, None])


def _ratio_with_interval(by_item: np.ndarray) -> tuple[float, float, float]:
    """Items are resampled. A few may agree by luck, so the error is at least that of the counts."""
    totals = by_item.sum(axis=0)
    ratio = float(_ratio(totals))
    resampled = _ratio(resampled_totals(by_item))
    logged = from_resamples(math.log(ratio), np.log(resampled), len(by_item))
    of_counts = math.sqrt((1 / (totals[::2] + 0.5)).sum())
    low, high = map(math.exp, replace(logged, least_error=of_counts).interval)
    return ratio, low, high


def _ratio(totals: np.ndarray) -> np.ndarray:
    """From real and expected choices where the agents favoured an item, then where they did not."""
    real, expected, other_real, other_expected = totals.T + 0.5  # keeps an empty side finite
    return np.asarray((real / expected) / (other_real / other_expected))
