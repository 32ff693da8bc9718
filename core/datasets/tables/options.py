"""What a person can tell the reader that it would otherwise work out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields

from ...domain import Remedy, TraitscopeError, choose
from ..formats.decoding import check_encoding
from ..formats.table import Hints, key
from ..values.numbers import DECIMALS

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " ", "\\t": "\t"}
NO_COLUMN = "none"


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. An empty option is left to the reader.

    `columns` names the column of a role, and None or "none" leaves the role out. Where a command
    takes several files, the role `FILE:role` is for that file alone.
    """

    columns: Mapping[str, str | None] = field(default_factory=dict)
    decimal: str = ""
    separator: str = ""
    encoding: str = ""
    sheet: str = ""

    def __post_init__(self) -> None:
        if self.decimal:
            choose("decimal mark", self.decimal, DECIMALS)
        if self.encoding:
            check_encoding(self.encoding)
        separator = self.hints(()).separator
        if separator not in ("", "::") and (len(separator) > 1 or separator in '"\r\n\\'):
            raise TraitscopeError(
                f"'{self.separator}' can't be a separator. Give one character, tab, space or ::."
            )

    @property
    def told(self) -> dict[str, str]:
        """The column of each role that was given one. It is empty for a role that is left out."""
        names = {role: "" if name is None else str(name) for role, name in self.columns.items()}
        return {role: "" if name.lower() == NO_COLUMN else name for role, name in names.items()}

    @property
    def words(self) -> tuple[str, ...]:
        """The options that are set, as the words of a command."""
        values = {option: getattr(self, option) for option in READ_OPTIONS}
        values["columns"] = {role: name or NO_COLUMN for role, name in self.told.items()}
        settings = [Remedy(option, value) for option, value in values.items() if value]
        return tuple(word for setting in settings for word in setting.words)

    def hints(self, names: Collection[str], *, listing: bool = False) -> Hints:
        """Tell the formats what to expect of a table whose columns usually have these names."""
        named = {key(name) for name in self.told.values() if name and not name.isdigit()}
        separator = SEPARATORS.get(self.separator, self.separator)
        return Hints(frozenset(names) | named, self.encoding, separator, self.sheet, listing)


READ_OPTIONS = tuple(option.name for option in fields(ReadOptions))
