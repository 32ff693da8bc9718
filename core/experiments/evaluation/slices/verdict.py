"""A breakdown in plain words."""

import pandas as pd

from ....runs.scoring.wording import entrant_name, metric_words, users_text
from .breakdown import FEWEST_USERS
from .results import Breakdown


def verdict(found: Breakdown, several: bool = False) -> str:
    """One sentence, on the slice that differs most for the worse."""
    name, words = entrant_name(found, several), metric_words(found.metric)
    if not found.slices:
        return (
            f"There is too little to break down in {users_text(found.users)}: a slice takes "
            f"{FEWEST_USERS} users, and as many outside it."
        )
    if not found.real:
        return (
            f"No weak spot shows for {name}: with {users_text(found.users)}, none of the "
            f"{len(found.slices)} slices differs from the rest by more than luck."
        )
    first = found.real[0]
    how = "does worst" if first.worse else "shows no weak spot, and does best"
    return (
        f"{name} {how} on {first.whom}: there it {words.claim.format(words.number(first.mean))} "
        f"(95% interval {words.number(first.low)} to {words.number(first.high)}), against "
        f"{words.number(first.rest)} elsewhere."
    )


def losses_sentence(losses: pd.DataFrame, name: str, other: str) -> str:
    behind, ahead = (losses["behind"] > 0).sum(), (losses["behind"] < 0).sum()
    return (
        f"{name} is behind {other} on {behind:,} of {users_text(len(losses))}, and ahead on "
        f"{ahead:,}. One user's gap rests on a few decisions, so some of it is luck."
    )
