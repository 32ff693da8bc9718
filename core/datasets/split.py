"""How a dataset's events are split into training events and held-out ones."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

_WORDS = {
    "user": "each user's latest 20% kept for testing",
    "date": "events from {} on kept for testing",
    "column": "events kept for testing as the column '{}' says",
    "files": "events kept for testing as the train and test files say",
    "none": "nothing kept for testing",
}


@dataclass(frozen=True, slots=True)
class Split:
    """A way of splitting. `value` is its date, in ISO form, or the name of its column."""

    rule: Literal["user", "date", "column", "files", "none"] = "user"
    value: str = ""

    @property
    def start(self) -> float:
        """For a date, the time from which events are held out, in Unix seconds."""
        return datetime.fromisoformat(self.value).replace(tzinfo=UTC).timestamp()

    @property
    def is_marked(self) -> bool:
        """Whether each event's part is known by itself, and not by its place in a history."""
        return self.rule not in ("user", "none")

    @property
    def text(self) -> str:
        """The split in a phrase, such as "events from 2024-01-01 on kept for testing"."""
        return _WORDS[self.rule].format(self.value)
