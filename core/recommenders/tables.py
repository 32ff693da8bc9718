"""Reading tables that users bring: a recommender's rankings, and real ratings to check against."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from ..datasets import Dataset
from ..datasets.tables.asking import columns_text
from ..datasets.tables.parts import PART
from ..datasets.tables.reader import Reading
from ..datasets.tables.rows import respelled
from ..datasets.texts import mended
from ..datasets.values.spellings import plain_spelling
from ..domain import Fixable, Result, TraitscopeError
from .serving import require_few_arms

_MOSTLY = 0.5  # of a column's cells are empty where a spreadsheet has merged them
_TIES = 1 / 3  # of a list's ranks may repeat before it is taken for two lists


class Rankings(Result):
    """A `Recommender` that serves a fixed list of item ids to each user, best first.

    `unknown` is the share of its table's rows that were left out for an id that the dataset lacks.
    """

    lists: dict[str, list[str]]
    unknown: float = 0.0

    def __call__(self, user: str, picks: Sequence[str], count: int) -> Sequence[str]:
        return self.lists.get(user, [])


class Truth(Result):
    """Real ratings of items that were shown at random, by user and then by item."""

    ratings: dict[str, dict[str, float]]


def rankings_in(reading: Reading, dataset: Dataset) -> tuple[dict[str, Rankings], list[str]]:
    """Make arms of a table of `rankings_kind`, with notes on how it was read.

    A table without an `arm` column is one arm, whose name is empty. Ties keep the table's order.
    """
    reading.check()
    name = reading.table.name
    notes = list(reading.notes)
    rows = _ids(reading, dataset, notes).assign(arm=_arm_names(reading, notes))
    require_few_arms(rows["arm"].nunique(), name)
    for role in ("score", "rank"):
        if role in reading:
            rows[role] = reading.numbers(role)
    order = next((role for role in ("rank", "score") if role in reading), "")
    unknown = _unknown_shares(rows, dataset)
    rows = _usable(rows, reading, order, dataset, notes)
    if order == "rank":
        _require_one_list_each(rows, reading)
    if order == "score":
        notes += _on_tied_scores(rows, name)
    arms: dict[str, dict[str, list[str]]] = {arm: {} for arm in rows["arm"].unique()}
    if order:
        rows = rows.sort_values(order, ascending=order == "rank", kind="stable")
    columns = [rows[column].tolist() for column in ("arm", "user", "item")]
    for arm, user, item in zip(*columns, strict=True):
        arms[arm].setdefault(user, []).append(item)
    return {arm: Rankings(lists=lists, unknown=unknown[arm]) for arm, lists in arms.items()}, notes


def truth_in(reading: Reading, dataset: Dataset) -> tuple[Truth, list[str]]:
    """Collect the ratings in a table of `truth_kind`, with notes on how it was read."""
    reading.check()
    notes = list(reading.notes)
    rows = _ids(reading, dataset, notes).assign(rating=reading.numbers("rating", words=True))
    rows = _usable(rows, reading, "rating", dataset, notes)
    means = rows.groupby(["user", "item"])["rating"].mean()
    ratings: dict[str, dict[str, float]] = {}
    for (user, item), rating in means.items():
        ratings.setdefault(user, {})[item] = rating
    if repeats := len(rows) - len(means):
        notes.append(f"{reading.table.name}: repeated ratings were averaged ({repeats:,}).")
    return Truth(ratings=ratings), notes


def _ids(reading: Reading, dataset: Dataset, notes: list[str]) -> pd.DataFrame:
    """The users and the items, spelled as the dataset spells them."""
    rows = pd.DataFrame({"user": _stated_once(reading.ids("user")), "item": reading.ids("item")})
    tests = {"user": dataset.__contains__, "item": lambda id_: bool(dataset.items([id_]))}
    for role, like in _example_ids(dataset).items():
        if spellings := respelled(rows[role].unique(), tests[role], like):
            rows[role] = rows[role].map(spellings).fillna(rows[role])
            notes.append(
                f"{reading.table.name}: {role} ids that were formatted as numbers were matched to "
                f"the dataset's ({len(spellings):,})."
            )
    return rows


def _example_ids(dataset: Dataset) -> dict[str, str]:
    return {"user": dataset.user_ids([0])[0], "item": dataset.items_at([0])[0].id}


def _unknown_shares(rows: pd.DataFrame, dataset: Dataset) -> dict[str, float]:
    """Give each arm's share of unknown ids.

    Unknown users don't count where the arm covers most of the dataset, which may be a sample.
    """
    shares = {}
    for arm, own in rows.groupby("arm", sort=False):
        users = own["user"].unique()
        known = [user for user in users if user in dataset]
        of_users = 1 - len(known) / len(users) if len(known) < dataset.n_users / 2 else 0.0
        items = own["item"][own["user"].isin(known)].tolist()
        of_items = (dataset.find_items(items) < 0).mean() if items else 0.0
        shares[str(arm)] = round(float(max(of_users, of_items)), 4)
    return shares


def _stated_once(cells: pd.Series) -> pd.Series:
    """What a list states in its first row holds for the rest, as in a sheet with merged cells."""
    empty = cells == ""
    if empty.iloc[0] or empty.mean() < _MOSTLY:
        return cells
    return cells.mask(empty).ffill()


def _arm_names(reading: Reading, notes: list[str]) -> pd.Series | str:
    """Each row's arm. Names that differ only in case or spacing take their commonest spelling."""
    if "arm" not in reading:
        return ""
    cells = reading.table.cells
    first, *others = (
        _file_names(cells[name]) if name == PART else _stated_once(_tidy(reading, name))
        for name in reading.columns["arm"]
    )
    names = first.str.cat(others, sep=" ") if others else first
    usual: dict[str, str] = {}
    spellings = {}
    for spelling in names.value_counts().index:
        plain = "".join(plain_spelling(spelling).casefold().split())
        spellings[spelling] = usual.setdefault(plain, spelling)
        if spellings[spelling] != spelling:
            notes.append(
                f"{reading.table.name}: the arm '{spelling}' was taken as '{spellings[spelling]}'."
            )
    return names.map(spellings)


def _tidy(reading: Reading, column: str) -> pd.Series:
    return pd.Series(mended(reading.table.array(column), "description"), dtype="str")


def _file_names(parts: pd.Series) -> pd.Series:
    """Name each part by its sheet or its file, or by its path if two have one name."""
    paths = parts.unique()
    stems = {}
    for path in paths:
        sheet = re.fullmatch(r".*\.\w+ \((.*)\)", path)
        stems[path] = sheet[1] if sheet else PurePosixPath(path).name.partition(".")[0]
    return parts.map(stems) if len(set(stems.values())) == len(paths) else parts


def _usable(
    rows: pd.DataFrame, reading: Reading, number: str, dataset: Dataset, notes: list[str]
) -> pd.DataFrame:
    """Keep the rows whose ids the dataset has, and whose `number` is one. Note the others."""
    name = reading.table.name
    users = [user for user in rows["user"].unique() if user in dataset]
    items = list(dataset.items(rows["item"].unique()))
    for role, known in (("user", users), ("item", items)):
        if not known:
            raise _unknown_ids(reading, role, dataset)
    checks = [(number, np.isfinite(rows[number]), "is not a number")] if number else []
    checks.append(("user", rows["user"].isin(users), "is unknown to the dataset"))
    checks.append(("item", rows["item"].isin(items), "is unknown to the dataset"))
    if "arm" in reading:
        checks.append(("arm", rows["arm"] != "", "is empty"))
    kept = pd.Series(True, rows.index)
    faults = []
    for role, passes, fault in checks:
        bad = reading.texts(role)[kept & ~passes]
        if len(bad):
            example = f" (such as '{bad.iloc[0][:60]}')" if bad.iloc[0] else ""
            faults.append(
                f"{name}: left out {len(bad):,} of {len(rows):,} rows, whose {role} {fault}"
                f"{example}."
            )
        kept &= passes
    if not kept.any():
        raise TraitscopeError(" ".join([f"{name} has no usable row.", *faults]))
    notes += faults
    return rows[kept]


def _unknown_ids(reading: Reading, role: str, dataset: Dataset) -> Fixable:
    """Refuse a column that has none of the dataset's ids, and offer another that has."""
    table = reading.table
    others = {other: names for other, names in reading.columns.items() if other != role}
    found = reading.kind.by_values(table, others).get(role, reading.columns[role])
    better = table.headed and found != reading.columns[role]
    return Fixable(
        f"No {role} in {table.name}, such as '{reading.texts(role).iloc[0][:60]}', is in "
        f"'{dataset.name}', whose {role} ids are like '{_example_ids(dataset)[role]}'. "
        f"{columns_text(table.shape)}",
        *([reading.remedy({role: found[0]})] if better else []),
    )


def _require_one_list_each(rows: pd.DataFrame, reading: Reading) -> None:
    """A rank repeats for a user where there are two lists, unless the rows only tie or repeat."""
    rows = rows.drop_duplicates(["arm", "user", "rank", "item"])
    ranks = rows.groupby(["arm", "user", "rank"], sort=False)
    # Items of one rank and one score only tie, unless every rank of the list has several.
    rivals = ranks["score"].nunique() if "score" in rows else ranks.size()
    places = pd.DataFrame({"items": ranks.size(), "again": (rivals - 1).clip(lower=0)})
    lists = places.groupby(["arm", "user"], sort=False)
    doubled = (lists["items"].min() > 1) & (lists.size() > 1)
    blended = doubled | (lists["again"].sum() > _TIES * lists["items"].sum())
    if blended.any():
        _, user = blended.idxmax()
        raise Fixable(
            f"{reading.table.name} seems to hold several lists for user '{user}', as their "
            f"'{reading.column('rank')}' repeats, and no column tells the lists apart. "
            f"{columns_text(reading.table.shape)} Add a column named arm, or give each list as a "
            "file of its own."
        )


def _on_tied_scores(rows: pd.DataFrame, name: str) -> list[str]:
    scores = rows.groupby(["arm", "user"])["score"]
    tied = int(((scores.nunique() == 1) & (scores.size() > 1)).sum())
    if not tied:
        return []
    return [
        f"{name}: all the scores tie in {tied:,} of {scores.ngroups:,} lists, so the order of the "
        "rows ranks those."
    ]
