"""Reading tables that users bring: a recommender's rankings, and real ratings to check against."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..datasets import Dataset, Source, Upload, parse_numbers, read_table
from ..domain import Result, TraitscopeError
from .serving import require_few_arms

_SPELLINGS = {
    "user": ("user", "user_id", "customer_id", "uid"),
    "item": ("item", "item_id", "movie_id", "product_id", "asin", "iid"),
    "rank": ("rank", "position"),
    "score": ("score", "prediction"),
    "rating": ("rating", "stars"),
    "arm": ("arm", "variant", "recommender"),
}


class Rankings(Result):
    """A `Recommender` that serves a fixed list of item ids to each user, best first."""

    lists: dict[str, list[str]]

    def __call__(self, user: str, picks: Sequence[str], count: int) -> Sequence[str]:
        return self.lists.get(user, [])


class Truth(Result):
    """Real ratings of items that were shown at random, by user and then by item."""

    ratings: dict[str, dict[str, float]]


@dataclass(frozen=True)
class _Rows:
    """A table's usable rows, with its `number` column parsed as `value`."""

    frame: pd.DataFrame
    number: str
    notes: list[str]


def table_name(source: Source, otherwise: str) -> str:
    """Return the file name of a table's source, or `otherwise` for a DataFrame."""
    if isinstance(source, pd.DataFrame):
        return otherwise
    return Path(source.name if isinstance(source, Upload) else source).name


def read_rankings(
    source: Source, name: str, dataset: Dataset
) -> tuple[dict[str, Rankings], list[str]]:
    """Read a `user,item,rank` or `user,item,score` table as arms, with notes on skipped rows.

    A table without an `arm` column is one arm, whose name is empty. Ties keep the table's order.
    """
    table = _columns(source, name)
    if "arm" in table:
        require_few_arms(table["arm"].nunique(), name)
    rows = _read(table, name, dataset, ("rank", "score"))
    frame = rows.frame if "arm" in rows.frame else rows.frame.assign(arm="")
    arms: dict[str, dict[str, list[str]]] = {arm: {} for arm in frame["arm"].unique()}
    ordered = frame.sort_values("value", ascending=rows.number == "rank", kind="stable")
    columns = [ordered[column].tolist() for column in ("arm", "user", "item")]
    for arm, user, item in zip(*columns, strict=True):
        arms[arm].setdefault(user, []).append(item)
    return {arm: Rankings(lists=lists) for arm, lists in arms.items()}, rows.notes


def read_truth(source: Source, name: str, dataset: Dataset) -> tuple[Truth, list[str]]:
    """Read a `user,item,rating` table, with notes on the rows that were skipped or averaged."""
    rows = _read(_columns(source, name), name, dataset, ("rating",))
    means = rows.frame.groupby(["user", "item"])["value"].mean()
    ratings: dict[str, dict[str, float]] = {}
    for (user, item), rating in means.items():
        ratings.setdefault(user, {})[item] = rating
    repeats = len(rows.frame) - len(means)
    averaged = [f"{name}: repeated ratings were averaged ({repeats:,})."] if repeats else []
    return Truth(ratings=ratings), rows.notes + averaged


def _read(frame: pd.DataFrame, name: str, dataset: Dataset, numbers: Sequence[str]) -> _Rows:
    """Check a table and keep its usable rows. The first of `numbers` that it has gives `value`."""
    number = next((column for column in numbers if column in frame), "")
    if not number or "user" not in frame or "item" not in frame:
        raise TraitscopeError(
            f"{name} needs the columns user, item and {' or '.join(numbers)}. "
            f"It has: {', '.join(frame.columns)}."
        )
    if frame.empty:
        raise TraitscopeError(f"{name} has no rows.")
    frame["value"] = parse_numbers(frame[number])
    users = [user for user in frame["user"].unique() if user in dataset]
    items = list(dataset.items(frame["item"].unique()))
    for column, known, like in (
        ("user", users, dataset.user_ids([0])[0]),
        ("item", items, dataset.items_at([0])[0].id),
    ):
        if not known:
            raise TraitscopeError(
                f"No {column} in {name}, such as '{frame[column].iloc[0]}', is in "
                f"'{dataset.name}', whose {column} ids are like '{like}'."
            )
    checks = [
        (number, np.isfinite(frame["value"]), "is not a number"),
        ("user", frame["user"].isin(users), "is unknown to the dataset"),
        ("item", frame["item"].isin(items), "is unknown to the dataset"),
    ]
    kept = pd.Series(True, frame.index)
    notes = []
    for column, passes, fault in checks:
        bad = frame[column][kept & ~passes]
        if len(bad):
            notes.append(
                f"{name}: left out {len(bad):,} of {len(frame):,} rows, whose {column} {fault} "
                f"(such as '{bad.iloc[0]}')."
            )
        kept &= passes
    if not kept.any():
        raise TraitscopeError(" ".join([f"{name} has no usable row.", *notes]))
    return _Rows(frame[kept], number, notes)


def _columns(source: Source, name: str) -> pd.DataFrame:
    """Read the table as text, and give the columns that matter their standard names."""
    if isinstance(source, pd.DataFrame):
        source = Upload(name, source.convert_dtypes().to_csv(index=False).encode())
    expected = [spelling for spellings in _SPELLINGS.values() for spelling in spellings]
    frame = read_table(source.content if isinstance(source, Upload) else source, name, expected)
    renamed = {}
    for standard, spellings in _SPELLINGS.items():
        found = next((spelling for spelling in spellings if spelling in frame), "")
        renamed[found] = standard
    return frame.rename(columns=renamed)
