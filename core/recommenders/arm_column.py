"""Finds the column that names the arms in a table that holds several rankings."""

import re
from collections.abc import Mapping
from itertools import combinations
from pathlib import PurePosixPath

import pandas as pd

from ..datasets.formats.table import key
from ..datasets.tables import facts, sample
from ..datasets.tables.parts import PART, Whole
from ..datasets.tables.roles import Columns, Role, free_columns
from ..datasets.tables.shapes.reshaped import Reshaped
from .serving import MOST_ARMS

_ARMS = (
    "arm recommender algorithm algo variant model modelname method system ranker run runid runname "
    "strategy experiment"
)
ARM = Role("arm", _ARMS.split())
_PART_NAME = re.compile(r"(part|shard|chunk|batch)?[-_ ]?(r-)?\d+([-_].*)?|.*(part|shard|chunk).*")


def with_arms(table: Whole, columns: Columns, told: Mapping[str, str]) -> Columns:
    """A user has several lists only where a column tells them apart, and it names the arms."""
    if "arm" in told:
        return columns
    named = columns.get("arm", ())
    columns = {role: names for role, names in columns.items() if role != "arm"}
    free = [name for name in free_columns(table.columns, columns) if name not in named]
    free = [name for name in free if 1 < table.cells[name].nunique() <= MOST_ARMS]
    free.sort(key=lambda name: (name == PART, sample.is_numeric(table, name)))
    if named and (key(named[0]) == "arm" or _is_one_for_each_user(table, columns, named[0])):
        choices = [(*named, name) for name in free]
    else:
        choices = [(name,) for name in (*named, *free)]
        choices += combinations([*named, *free[:6]], 2)
        named = ()
    for names in choices:
        if _tells_lists_apart(table, columns, named, names):
            return columns | {"arm": names}
    if not named and not table.headed:
        named = _tag(table, columns)
    return columns | ({"arm": named} if named else {})


def _is_one_for_each_user(table: Whole, columns: Columns, name: str) -> bool:
    filled = table.cells[table.cells[name] != ""]
    return bool(filled[name].str.lower().groupby(filled[columns["user"][0]]).nunique().max() == 1)


def _tag(table: Whole, columns: Columns) -> tuple[str, ...]:
    """The last column of a TREC run names it."""
    last = table.shape.columns[-1]
    free = last in free_columns(table.columns, columns)
    named = free and table.cells[last].nunique() == 1 and not sample.is_numeric(table, last)
    return (last,) if named else ()


def _tells_lists_apart(
    table: Whole, columns: Columns, settled: tuple[str, ...], names: tuple[str, ...]
) -> bool:
    """Whether these columns split a user's rows into whole lists, as the `settled` do not."""
    cells = table.cells
    user = columns["user"][0]
    lists = [cells[user], *(cells[name].str.lower() for name in names)]
    before = [cells[user], *(cells[name].str.lower() for name in settled)]
    if "rank" in columns:
        ranks = pd.to_numeric(cells[columns["rank"][0]], errors="coerce")
        starting = (ranks.groupby(lists).min() == ranks.min()).mean() > 0.5
        return starting and _repeats(lists, ranks) < _repeats(before, ranks) / 10
    sizes = cells.groupby(lists).size()
    if len(sizes) == cells.groupby(before).ngroups or sizes.mean() < 2:
        return False
    items = cells[columns["item"][0]]
    if _repeats(lists, items) < _repeats(before, items) / 10 - 1:
        return True
    if names[-1] == PART:
        stems = {
            PurePosixPath(name).name.partition(".")[0].lower() for name in cells[PART].unique()
        }
        return not all(map(_PART_NAME.fullmatch, stems))
    if names[-1] in ARM.named(names) or isinstance(table.shape, Reshaped):
        return not facts.is_fixed_for(table, columns["item"][0], names[-1])
    return bool(sizes.nunique() == 1 and cells[user].nunique() > 2) and not _runs_on(table, columns)


def _runs_on(table: Whole, columns: Columns) -> bool:
    """Whether each user's rows stand together with falling scores, as those of one list do."""
    users = table.cells[columns["user"][0]]
    if "score" not in columns or (users != users.shift()).sum() > users.nunique():
        return False
    scores = pd.to_numeric(table.cells[columns["score"][0]], errors="coerce")
    return not (scores.groupby(users).diff() > 0).any()


def _repeats(lists: list[pd.Series], values: pd.Series) -> int:
    return int(pd.concat([*lists, values], axis=1, ignore_index=True).duplicated().sum())
