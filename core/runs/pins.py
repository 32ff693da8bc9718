"""What a run depends on besides its spec and its data, as it was when the run began."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from ..domain import TraitscopeError
from ..profiles.named.method import NamedMethod, read_method


@dataclass(frozen=True)
class Pins:
    """`users` is the cohort, and `units` a digest of the names of the job's first units.

    `sets` has the profile ids, by user, of each set that the spec names. `versions` has the
    identity of each engine that the job used, which covers a model's prompts, and whatever else
    the job declared with `RunContext.depends_on`. `methods` has the file of each named method.
    """

    users: tuple[str, ...] = ()
    units: str = ""
    sets: dict[str, dict[str, str]] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    methods: dict[str, str] = field(default_factory=dict)

    def named_methods(self) -> dict[str, NamedMethod]:
        return {name: read_method(text) for name, text in self.methods.items()}

    def of_users(self, users: Collection[str]) -> "Pins":
        sets = {
            name: {user: profile for user, profile in members.items() if user in users}
            for name, members in self.sets.items()
        }
        return replace(self, users=tuple(user for user in self.users if user in users), sets=sets)


class CannotResume(TraitscopeError):
    """Something that the run pinned is no longer to be had."""

    def __init__(self, run_id: str, reason: str) -> None:
        super().__init__(
            f"The run {run_id} can't be resumed: {reason}, so the rest would be another "
            "experiment. Its results so far are kept. Run its command to start afresh."
        )


def named(value: Any, name: str, inside: bool = False) -> Iterator[str]:
    """Every string that lies under a key called `name`, at any depth of stored units."""
    if isinstance(value, str) and inside:
        yield value
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from named(part, name, inside or key == name)
    elif isinstance(value, list):
        for part in value:
            if inside or isinstance(part, (dict, list)):  # most of a unit is lists of plain values
                yield from named(part, name, inside)
