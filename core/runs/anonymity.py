"""Keeping users' ids out of the report on a run. In a shop they are often e-mail addresses."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from ..domain import Json

HIDDEN = "[hidden]"

_ALIAS = re.compile(r"#\d+")
# An e-mail address, or a word long enough that it could hardly match an id by chance.
_LIKE_AN_ID = re.compile(
    r"(?P<address>(?<![\w.+%-])[\w.+%-]+@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,})|[\w-]{6,}"
)
# Where notes quote an id. It need not be one of the run's: it may be from a file, and unknown.
_QUOTED = re.compile(r"(such as|the id|[Uu]ser) '.*?'(?=[\s,.;:)]|$)")
# The example of a failure. Its reason comes from others' code, and may hold anything.
_FAILURE = re.compile(r"(left out of that \w+|^\d+ of \d+ failed) \(.*\)", re.DOTALL)
_PROSE = ("verdict", "text", "label", "trait", "example", "reason", "unusable", "file")


class Names:
    """How a report refers to users: by their ids. `Aliases` overrides each method."""

    def user(self, user: str) -> str:
        """What the report calls one user."""
        return user

    def prose(self, text: str) -> str:
        """Text that is not meant to name anyone, but may: a trait, or a file's name."""
        return text

    def message(self, text: str) -> str:
        """A note or a warning of ours, which may give a user as its example."""
        return text

    def stored(self, document: Json) -> Json:
        """A run's summary or settings."""
        return document

    def table(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table, which names users only in its `User` column."""
        return table


class Aliases(Names):
    """Calls users #1, #2 and so on as it meets them, and hides the ids of `users` in text.

    An id such as "15" can't be told from a count by its spelling, so it is found by its place:
    the field or column that holds it, or the words that our messages put before it.
    """

    def __init__(self, users: Iterable[str]) -> None:
        self._users = set(users)
        self._aliases: dict[str, str] = {}

    def user(self, user: str) -> str:
        if _ALIAS.fullmatch(user):  # a table made from the summary has aliases already
            return user
        return self._aliases.setdefault(user, f"#{len(self._aliases) + 1}")

    def prose(self, text: str) -> str:
        def hidden(found: re.Match[str]) -> str:
            word = found[0]
            is_id = word in self._users and not word.isalpha()
            return HIDDEN if is_id or found["address"] else word

        return _LIKE_AN_ID.sub(hidden, text)

    def message(self, text: str) -> str:
        text = _QUOTED.sub(rf"\1 {HIDDEN}", _FAILURE.sub(r"\1", text))
        for user in sorted((u for u in self._users if u in text), key=len, reverse=True):
            text = re.sub(rf"\b([Uu]ser) {re.escape(user)}(?!\w)", rf"\1 {HIDDEN}", text)
        return self.prose(text)

    def stored(self, document: Json) -> Json:
        return {field: self._field(field, value) for field, value in document.items()}

    def table(self, table: pd.DataFrame) -> pd.DataFrame:
        if "User" in table:
            table = table.assign(User=table["User"].map(self.user))
        return table.map(lambda cell: self.prose(cell) if isinstance(cell, str) else cell)

    def _field(self, field: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self._field(field, part) for part in value]
        if isinstance(value, dict) and field == "judgements":
            return {self.user(user): self.stored(made) for user, made in value.items()}
        if isinstance(value, dict):
            return self.stored(value)
        if not isinstance(value, str):
            return value
        if field in ("user", "users"):
            return self.user(value)
        if field == "notes":
            return self.message(value)
        return self.prose(value) if field in _PROSE else value
