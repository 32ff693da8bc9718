"""Which new items to put before whom."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from ...domain import EngineSpec, Item, TraitscopeError
from ...profiles import ProfileSettings
from ...runs.cohort import Cohort, users_for_list
from ...runs.spec import RunSpec

MOST_ITEMS = 50


class NewItem(BaseModel):
    """Results call it by its `id` if it has one, and else by its title."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    title: str = Field(min_length=1, max_length=500)
    categories: tuple[str, ...] = ()
    year: int | None = None
    brand: str = ""
    price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    description: str = ""
    id: str = ""

    @property
    def name(self) -> str:
        return self.id or self.title

    def as_item(self) -> Item:
        """Its id cannot be mistaken for one of the log's, which hold no line breaks."""
        return Item(f"new\n{self.name}", **self.model_dump(exclude={"id"}))


class ConceptSpec(RunSpec):
    """Each user's agent meets each item `rounds` times, among other real items each time.

    The first `explained` users also decide as their traits are switched off. `back_test` is how
    many real items are treated as new. `file` is what the run's command calls the list of items.
    """

    usage = "concept {file} --dataset --users --method --engine ... --profile"

    kind: Literal["concept"] = "concept"
    items: tuple[NewItem, ...]
    file: str = "new-items.csv"
    method: str = "apg"
    users: int = Field(default=200, ge=1)
    cohort: Cohort = "everyone"
    rounds: int = Field(default=3, ge=1, le=20)
    explained: int = Field(default=60, ge=0)
    back_test: int = Field(default=30, ge=0, le=200)
    engine: EngineSpec = EngineSpec()
    profile: ProfileSettings = ProfileSettings()

    _whole_list = model_validator(mode="before")(users_for_list)

    @field_validator("items")
    @classmethod
    def _told_apart(cls, items: tuple[NewItem, ...]) -> tuple[NewItem, ...]:
        if not 1 <= len(items) <= MOST_ITEMS:
            raise TraitscopeError(f"Give 1 to {MOST_ITEMS} new items, not {len(items):,}.")
        [(name, count)] = Counter(item.name for item in items).most_common(1)
        if count > 1:
            raise TraitscopeError(
                f"{count} new items are called '{name}'. Give each a title or an id of its own."
            )
        return items

    def _unnamed(self) -> list[str]:
        return [name for name in super()._unnamed() if name != "items"]
