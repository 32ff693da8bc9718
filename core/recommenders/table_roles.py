"""The roles in a table of rankings or of real ratings, and how their values give them away."""

import re
from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np
import pandas as pd

from ..datasets import Dataset
from ..datasets.formats.table import SourceTable, key
from ..datasets.tables import facts, sample
from ..datasets.tables.parts import PART, Whole
from ..datasets.tables.reader import TableKind
from ..datasets.tables.roles import Columns, Role, free_columns
from ..datasets.tables.rows import without_point
from ..datasets.tables.shapes.lists import PLURAL, ListNames
from ..datasets.tables.usual_roles import ITEM, RATING, USER
from .arm_column import ARM, with_arms

TABLE_ROLES = ("user", "item", "rank", "score", "arm", "rating")

_RANKS = "rank position pos ranking rnk rn rownumber recrank itemrank order k"
_SCORES = (
    "score scores prediction pred est estimate predictedrating predrating predicted predictedscore "
    "predictionscore predscore yhat ypred probability prob proba relevance similarity confidence"
)
_RANKED = ListNames(
    wanted=re.compile(
        rf".*({PLURAL}|recs?|recos?|recommend\w*|pred(s|ict\w*)?|rank(ed|ings?)|top\w*|labels|slate)"
    ),
    unwanted=re.compile(r"hist|truth|actual|target|seen|train|test|score|prob|rating|exclu"),
    only_lists=True,
)
_RATED = ListNames(wanted=re.compile(f".*{PLURAL}"), unwanted=re.compile("recommend|predict"))
_LEAST_FIRST = re.compile(r"dist|loss|cost|error")
_JUDGED = 200  # ids of a column


def _varies(table: SourceTable, name: str, columns: Columns) -> bool:
    """Beside a score, a rank that is the same throughout is a placeholder, as in some TREC runs."""
    return "score" not in columns or len(sample.distinct(table, name)) > 1


_USER = replace(USER, names=[*USER.names, "qid", "queryid", "query", "session", "sessiontype"])
_ITEM = replace(
    ITEM, names=[*ITEM.names, "docid", "docno", "recommendeditem", "recommendation", "rec"]
)
_RANK = Role("rank", _RANKS.split(), [_varies], facts.tells_nothing, nested=True)
_SCORE = Role("score", [*_SCORES.split(), *RATING.names], unlikely=facts.tells_nothing, nested=True)


def rankings_kind(dataset: Dataset) -> TableKind:
    """Declare a table of rankings for a dataset's users."""
    return TableKind(
        roles=(_USER, _ITEM, _SCORE, _RANK, ARM),
        needs=(("user",), ("item",), ("rank", "score")),
        by_values=partial(_rankings_by_values, dataset),
        complete=with_arms,
        lists=_RANKED,
        first_id=_first_id(dataset),
    )


def truth_kind(dataset: Dataset) -> TableKind:
    """Declare a table of real ratings by a dataset's users."""
    rating = replace(RATING, names=[*RATING.names, "rui", "relevance", "label"])
    return TableKind(
        roles=(_USER, _ITEM, rating),
        needs=(("user",), ("item",), ("rating",)),
        by_values=partial(_truth_by_values, dataset),
        lists=_RATED,
        first_id=_first_id(dataset),
    )


def _first_id(dataset: Dataset) -> int:
    return 0 if "0" in dataset else 1


def _rankings_by_values(dataset: Dataset, table: Whole, columns: Columns) -> Columns:
    """The ids are the dataset's, a rank counts up within each user, and a score is any number."""
    columns = _with_ids(dataset, table, columns)
    if not {"user", "item"} <= set(columns):
        return columns
    numbers = _free_numbers(table, columns)
    ranks = [name for name in numbers if _counts_up(table, columns["user"][0], name)]
    ranks += [name for name in numbers if _LEAST_FIRST.search(key(name))]
    if ranks:
        columns.setdefault("rank", (ranks[0],))
    if scores := [name for name in numbers if name not in ranks]:
        columns.setdefault("score", (scores[0],))
    return columns


def _truth_by_values(dataset: Dataset, table: Whole, columns: Columns) -> Columns:
    """The ids are the dataset's, and a rating is the first small number beside them."""
    columns = _with_ids(dataset, table, columns)
    for name in _free_numbers(table, columns):
        if np.nanmax(np.abs(sample.numbers(table, name))) <= 100:
            columns.setdefault("rating", (name,))
    return columns


def _free_numbers(table: Whole, columns: Columns) -> list[str]:
    return [
        name
        for name in free_columns(table.columns, columns)
        if sample.is_numeric(table, name)
        and len(sample.distinct(table, name)) > 1
        and not _numbers_rows(table, name, columns)
    ]


def _numbers_rows(table: Whole, name: str, columns: Columns) -> bool:
    """With one user, or one row for each, a column that counts the rows may be more than that."""
    users = len(sample.distinct(table, columns["user"][0])) if "user" in columns else 0
    return users != 1 and sample.counts_rows(table, name)


def _with_ids(dataset: Dataset, table: Whole, columns: Columns) -> Columns:
    """Add the columns that hold the most of the dataset's users and items. Users come first."""
    missing = [role for role in ("user", "item") if role not in columns]
    free = [name for name in free_columns(table.columns, columns) if name != PART]
    if len(free) > len(missing) + 1 and sample.counts_rows(table, free[0]):
        del free[0]
    ids = {name: without_point(sample.filled(table, name).unique()[:_JUDGED]) for name in free}
    known = {}
    for name, values in ids.items():
        texts = values.to_pylist()
        known["user", name] = sum(text in dataset for text in texts) / max(len(texts), 1)
        known["item", name] = len(dataset.items(texts)) / max(len(texts), 1)

    def merit(names: tuple[str, ...]) -> tuple[bool, bool, int]:
        chosen = {role: found[0] for role, found in columns.items()}
        chosen |= dict(zip(missing, names, strict=True))
        shares = [known[role, chosen[role]] for role in missing]
        user, item = chosen["user"], chosen["item"]
        like_items = len(sample.distinct(table, item)) > 1 and not _counts_up(table, user, item)
        return min(shares, default=1) > 0, like_items, sum(share > 0.5 for share in shares)

    best = max(permutations(free[:8], len(missing)), key=merit, default=None)
    if best is None or (table.headed and not merit(best)[0]):
        return dict(columns)
    return columns | {role: (name,) for role, name in zip(missing, best, strict=True)}


def _counts_up(table: Whole, user: str, name: str) -> bool:
    """Whether a column is like a rank: small whole numbers from 0 or 1, which do not count down."""
    values = pd.Series(sample.numbers(table, name))
    if values.isna().mean() > 0.1 or (values.dropna() % 1).any():
        return False
    lists = values.groupby(sample.cells(table, user).to_numpy(zero_copy_only=False))
    starting = (lists.min() <= 1).mean() > 0.5
    dense = (lists.max() <= 2 * lists.size()).mean() > 0.5
    return bool(starting and dense and (lists.diff().dropna() == -1).mean() < 0.7)
