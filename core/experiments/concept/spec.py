"""The settings of a concept test, which offers new items to agents."""

from collections import Counter
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ...domain import EngineSpec, Item, TraitscopeError
from ...domain.settings import ALWAYS, Flag
from ...profiles import ProfileSettings
from ...runs.cohort import ReadWith
from ...runs.spec import DrawnFrom, OneMethod, RunSpec, Users

MOST_ITEMS = 50


class NewItem(BaseModel):
    """An item that the log lacks. Results call it by its `id` or else by its title."""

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
        """What results call the item."""
        return self.id or self.title

    def as_item(self) -> Item:
        """Make a catalogue item of it. Its id has a line break, which none of the log's has."""
        return Item(f"new\n{self.name}", **self.model_dump(exclude={"id"}))


class ConceptSpec(RunSpec):
    """The settings of a concept test, in which each agent meets new items among real ones.

    `file` is what the run's command calls the list of `items`, and `read_with` how it reads it.
    """

    kind: Literal["concept"] = "concept"
    items: tuple[NewItem, ...]
    file: Annotated[str, Flag(argument=True, names=("ITEMS.csv",))] = Field(
        default="new-items.csv",
        description="A table with a title for each item, and any of its other fields.",
    )
    read_with: ReadWith = ()
    users: Users = 200
    method: OneMethod = "apg"
    engine: Annotated[EngineSpec, ALWAYS] = EngineSpec()
    cohort: DrawnFrom = "everyone"
    rounds: int = Field(
        default=3, ge=1, le=20, description="Shelves on which each agent meets each item."
    )
    explained: int = Field(
        default=60, ge=0, description="Users on whom each trait's effect is measured."
    )
    back_test: int = Field(
        default=30, ge=0, le=200, description="Real items to treat as new, as a check."
    )
    profile: ProfileSettings = ProfileSettings()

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

    def _reading_words(self) -> tuple[str, ...]:
        return self.read_with or super()._reading_words()
