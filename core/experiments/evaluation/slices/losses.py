"""The users on whom one method loses most to another."""

from collections.abc import Sequence

import pandas as pd

from ....recommenders.references import REFERENCES
from ....runs.scoring.results import Score
from ....runs.scoring.scores import LOWER_IS_BETTER, Cells, Key
from ....runs.scoring.verdict import ranked


def contenders(rows: Sequence[Score], cells: Cells, metric: str) -> list[Key]:
    """List one test's cells on a metric: methods before references, and the best first."""
    keys = {(key.engine, key.method): key for key in cells if metric in key.setting.metrics}
    order = sorted(ranked(rows, metric), key=lambda row: row.method in REFERENCES)
    return [keys[row.who] for row in order if row.who in keys]


def usual_rival(keys: Sequence[Key], key: Key) -> Key:
    """Choose the best other contender, taking no profile or guessing only as a last resort."""
    others = [other for other in keys if other != key]
    return min(others, key=lambda other: other.method in ("none", "chance"))


def losses(cells: Cells, key: Key, other: Key, metric: str) -> pd.DataFrame:
    """Compare two methods on each user that they share, beginning with the worst loss."""
    own = cells[key].every
    theirs = cells[other].every
    users = [user for user in own.rows if user in theirs.rows]
    frame = pd.DataFrame({"user": users})
    for column, totals in (("score", own), ("other", theirs)):
        frame[column] = totals.by_user(metric, users) if users else 0.0
    sign = -1 if metric in LOWER_IS_BETTER else 1
    frame["behind"] = (sign * (frame["other"] - frame["score"])).round(9)
    return frame.sort_values("behind", ascending=False, kind="stable", ignore_index=True)
