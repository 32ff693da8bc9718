"""Profiles that users bring as plain text."""

import re
from pathlib import Path

import pandas as pd

from ..domain import Trait, TraitscopeError

_BREAK = re.compile(r"\s*\n\s*|(?<=[a-z0-9)\"”]{2}[.!?])\s+(?=[A-Z])")
_USER_COLUMNS = ("user", "user_id")
_TEXT_COLUMNS = ("text", "profile", "profile_text")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")


def traits_from_text(text: str) -> tuple[Trait, ...]:
    """One trait for each line or sentence."""
    parts = [_BULLET.sub("", part).strip() for part in _BREAK.split(text.strip())]
    return tuple(Trait(f"t{n}", part) for n, part in enumerate(filter(None, parts), 1))


def read_profile_texts(path: str | Path) -> dict[str, str]:
    """Profile text by user id, from a CSV or JSON Lines file."""
    path = Path(path)
    if path.suffix.lower() in (".jsonl", ".json"):
        table = pd.read_json(path, lines=True, dtype=False)
    else:
        table = pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    users, texts = _column(table, path, _USER_COLUMNS), _column(table, path, _TEXT_COLUMNS)
    if users.duplicated().any():
        raise TraitscopeError(f"{path.name} has user {users[users.duplicated()].iloc[0]} twice.")
    return dict(zip(users, texts, strict=True))


def _column(table: pd.DataFrame, path: Path, names: tuple[str, ...]) -> pd.Series:
    found = {re.sub(r"[\W_]", "", str(column).casefold()): column for column in table.columns}
    for name in names:
        if name.replace("_", "") in found:
            return table[found[name.replace("_", "")]].fillna("").astype(str).str.strip()
    raise TraitscopeError(
        f"{path.name} needs a column named {' or '.join(names)}. "
        f"It has: {', '.join(map(str, table.columns))}."
    )
