"""Slices and losses as tables."""

import pandas as pd

from .results import Breakdown


def slice_table(found: Breakdown) -> pd.DataFrame:
    columns = ["Cut by", "Slice", "Differs", "Users", "Score", "Low", "High", "Elsewhere"]
    rows = [
        (
            *(one.by, one.name, "no" if not one.real else "worse" if one.worse else "better"),
            *(len(one.users), one.mean, one.low, one.high, one.rest, one.p),
        )
        for one in found.slices
    ]
    return pd.DataFrame(rows, columns=[*columns, "Corrected p"]).round(3)


def loss_table(losses: pd.DataFrame, name: str, other: str) -> pd.DataFrame:
    """The users on whom the method is behind. `name` and `other` head the two scores."""
    behind = losses[losses["behind"] > 0].round(3)
    return behind.set_axis(["User", name, other, "Behind by"], axis=1)
