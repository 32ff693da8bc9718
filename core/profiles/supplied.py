"""Profiles that users bring as plain text."""

import re
from pathlib import Path

import pandas as pd

from ..datasets import read_table
from ..domain import Trait, TraitscopeError

_BREAK = re.compile(r"\s*\n\s*|(?<=[a-z0-9)\"”]{2}[.!?])\s+(?=[A-Z])")
_USER_COLUMNS = ("user", "user_id", "userid")
_TEXT_COLUMNS = ("text", "profile", "profile_text")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")


def traits_from_text(text: str) -> tuple[Trait, ...]:
    """One trait for each line or sentence."""
    parts = [_BULLET.sub("", part).strip() for part in _BREAK.split(text.strip())]
    return tuple(Trait(f"t{n}", part) for n, part in enumerate(filter(None, parts), 1))


def read_profile_texts(path: str | Path) -> dict[str, str]:
    """Profile text by user id, from a CSV or JSON Lines file."""
    name = Path(path).name
    table = read_table(Path(path), name, (*_USER_COLUMNS, *_TEXT_COLUMNS))
    users, texts = _column(table, name, _USER_COLUMNS), _column(table, name, _TEXT_COLUMNS)
    if users.duplicated().any():
        raise TraitscopeError(f"{name} has user {users[users.duplicated()].iloc[0]} twice.")
    return dict(zip(users, texts, strict=True))


def _column(table: pd.DataFrame, file: str, names: tuple[str, ...]) -> pd.Series:
    for name in names:
        if name in table:
            return table[name].str.strip()
    raise TraitscopeError(
        f"{file} needs a column named {' or '.join(names)}. It has: {', '.join(table.columns)}."
    )
