"""Reading profiles that users supply as plain text."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from ..datasets import Dataset, read_table
from ..domain import Trait, TraitscopeError

# A bar separates sentences, as in Agent4Rec's personas, but not `Action|Comedy` or a quoted title.
_BAR = r"(?:(?<=[.!?])\s*\|+|\s*\|+(?=\s+\S+ \w|I )|\s*\|+\s*$)(?![^“\n]*”)"
_BREAK = re.compile(rf"\s*\n\s*|{_BAR}\s*|(?<=[a-z0-9)\"”]{{2}}[.!?])\s+(?=[A-Z])")
_USER_COLUMNS = ("user", "user_id", "userid")
_TEXT_COLUMNS = ("text", "profile", "profile_text", "persona", "taste")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")


def traits_from_text(text: str) -> tuple[Trait, ...]:
    """Split a profile's text into traits: one for each line, sentence or part between bars."""
    parts = [_BULLET.sub("", part).strip() for part in _BREAK.split(text.strip())]
    return tuple(Trait(f"t{n}", part) for n, part in enumerate(filter(None, parts), 1))


def read_profile_texts(
    path: str | Path,
    dataset: Dataset | None = None,
    warn: Callable[[str], object] | None = None,
    encoding: str = "",
) -> dict[str, str]:
    """Read each user's profile text from a CSV or JSON Lines file.

    A text with no words is returned as empty. An id such as `15.0`, as a spreadsheet or pandas
    writes it, is taken for the `dataset`'s user 15.
    """
    name = Path(path).name
    table = read_table(Path(path), name, (*_USER_COLUMNS, *_TEXT_COLUMNS), encoding)
    if dataset and {"taste", "reason"} <= set(table) and set(_USER_COLUMNS).isdisjoint(table):
        # Agent4Rec's file names no user: its rows are those of users 0, 1, 2…
        numbers = list(map(str, range(len(table))))
        if all(number in dataset for number in numbers):
            table["user"] = numbers
            if warn:
                warn(
                    f"{name} names no users, so its rows were taken as users 0 to {len(table) - 1}."
                )
    users = _column(table, name, _USER_COLUMNS)
    texts = _column(table, name, _TEXT_COLUMNS)
    if dataset:
        users = users.map(lambda user: _as_known(user, dataset))
    texts = texts.map(lambda text: text if any(map(str.isalnum, text)) else "")
    if users.duplicated().any():
        raise TraitscopeError(f"{name} has user {users[users.duplicated()].iloc[0]} twice.")
    return dict(zip(users, texts, strict=True))


def _as_known(user: str, dataset: Dataset) -> str:
    whole = re.sub(r"^(\d+)\.0+$", r"\1", user)
    return whole if user not in dataset and whole in dataset else user


def _column(table: pd.DataFrame, file: str, names: tuple[str, ...]) -> pd.Series:
    for name in names:
        if name in table:
            return table[name].str.strip()
    raise TraitscopeError(
        f"{file} needs a column named {' or '.join(names)}. It has: {', '.join(table.columns)}."
    )
