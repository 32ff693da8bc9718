"""What a person can tell an import that it would otherwise work out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...domain import Scale, TraitscopeError, choose
from ..formats.decoding import check_encoding
from ..formats.table import Hints, key
from .histories import ORDERS, Selection
from .mapping.columns import KNOWN_NAMES, ROLES
from .values.numbers import DECIMALS
from .values.scales import parse_scale
from .values.times import DATE_ORDERS

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "bar": "|"}


@dataclass(frozen=True)
class ImportOptions:
    """The options of an import, all optional. In `columns`, None or "none" leaves a role out."""

    columns: Mapping[str, str | None] = field(default_factory=dict)
    scale: Scale | str | None = None
    dates: str = ""
    decimal: str = ""
    separator: str = ""
    encoding: str = ""
    sheet: str = ""
    min_user_events: int = 1
    min_item_events: int = 1
    sample_users: int | None = None
    seed: int = 0
    description: str = ""
    keep_all: bool = False  # also the rows that are no choice, such as returns
    order: str = ""  # of a log without times: one of `ORDERS`

    def __post_init__(self) -> None:
        for role in self.columns:
            choose("role", role, ROLES)
        if self.dates:
            choose("order of dates", self.dates, DATE_ORDERS)
        if self.order:
            choose("order of rows", self.order, ORDERS)
        if self.decimal:
            choose("decimal mark", self.decimal, DECIMALS)
        if self.encoding:
            check_encoding(self.encoding)
        separator = self.hints.separator
        if separator not in ("", "::") and (len(separator) > 1 or separator in '"\r\n\\'):
            raise TraitscopeError(
                f"'{self.separator}' can't be a separator. Give one character, tab, space or ::."
            )
        _ = self.selection, self.given_scale

    @property
    def told(self) -> dict[str, str]:
        """The column of each overridden role; empty for a role that is left out."""
        names = {role: "" if name is None else str(name) for role, name in self.columns.items()}
        return {role: "" if name.lower() == "none" else name for role, name in names.items()}

    @property
    def hints(self) -> Hints:
        named = {key(name) for name in self.told.values() if name and not name.isdigit()}
        separator = _SEPARATORS.get(self.separator, self.separator)
        return Hints(KNOWN_NAMES | named, self.encoding, separator, self.sheet)

    @property
    def selection(self) -> Selection:
        return Selection(self.min_user_events, self.min_item_events, self.sample_users, self.seed)

    @property
    def given_scale(self) -> Scale | None:
        if isinstance(self.scale, str):
            return parse_scale(self.scale) if self.scale else None
        return self.scale
