"""What a person can tell an import that it would otherwise work out."""

from dataclasses import dataclass

from ...domain import Scale, choose
from ..tables.options import ReadOptions
from ..values.scales import parse_scale
from ..values.times import DATE_ORDERS
from .histories import ORDERS, Selection
from .mapping.event_roles import ROLES


@dataclass(frozen=True)
class ImportOptions(ReadOptions):
    """The options of an import, all optional. In `columns`, None or "none" leaves a role out."""

    scale: Scale | str | None = None
    dates: str = ""
    min_user_events: int = 1
    min_item_events: int = 1
    sample_users: int | None = None
    seed: int = 0
    description: str = ""
    keep_all: bool = False  # also the rows that are no choice, such as returns
    split: str = ""  # user, none, a date or a column; by default the log's own, or else user
    order: str = ""  # of a log without times: one of `ORDERS`

    def __post_init__(self) -> None:
        super().__post_init__()
        for role in self.columns:
            choose("role", role, ROLES)
        if self.dates:
            choose("order of dates", self.dates, DATE_ORDERS)
        if self.order:
            choose("order of rows", self.order, ORDERS)
        _ = self.selection, self.given_scale

    @property
    def selection(self) -> Selection:
        return Selection(self.min_user_events, self.min_item_events, self.sample_users, self.seed)

    @property
    def given_scale(self) -> Scale | None:
        if isinstance(self.scale, str):
            return parse_scale(self.scale) if self.scale else None
        return self.scale
