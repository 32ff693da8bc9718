"""What a run depends on besides its spec and its data, as it was when the run began."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from ..domain import TraitscopeError
from ..profiles.named.method import NamedMethod, read_method
from .run import Run


@dataclass(frozen=True)
class Pins:
    """What a run began with, so that resuming it continues the same experiment.

    `users` is the cohort, and `units` a digest of the names of the job's first units.

    `sets` has the profile ids, by user, of each set that the spec names. `versions` has the
    identity of each engine that the job used, which covers a model's prompts, a digest of each
    Python function's code, and whatever else the job declared with `RunContext.depends_on`.
    `methods` has the file of each named method. `obstacle` is a reason, found by an upgrade, why
    the run can't be continued.
    """

    users: tuple[str, ...] = ()
    units: str = ""
    sets: dict[str, dict[str, str]] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    methods: dict[str, str] = field(default_factory=dict)
    obstacle: str = ""

    def named_methods(self) -> dict[str, NamedMethod]:
        """Parse the pinned methods' files, by name."""
        return {name: read_method(text) for name, text in self.methods.items()}

    def of_users(self, users: Collection[str]) -> "Pins":
        """Return the pins without any mention of other users than these."""
        sets = {
            name: {user: profile for user, profile in members.items() if user in users}
            for name, members in self.sets.items()
        }
        return replace(self, users=tuple(user for user in self.users if user in users), sets=sets)


class CannotResume(TraitscopeError):
    """Raised when something that a run pinned has changed. `command` starts it afresh."""

    def __init__(self, run: Run, reason: str, command: str) -> None:
        self.command = command
        lines = [
            f"The run {run.id} can't be resumed: {reason}, so the rest would be another "
            "experiment. Its results so far are kept."
        ]
        if run.waiting:
            lines.append(f"Collect its batches' replies first: traitscope runs cancel {run.id}")
        if run.paid:
            lines.append(f"A new run reuses the stored calls that still apply: {command}")
        else:
            lines.append(f"Start a new run with: {command}")
        super().__init__("\n".join(lines))


def strings_under(value: Any, name: str, inside: bool = False) -> Iterator[str]:
    """Yield every string that lies under a key called `name`, at any depth of some JSON."""
    if isinstance(value, str) and inside:
        yield value
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from strings_under(part, name, inside or key == name)
    elif isinstance(value, list):
        for part in value:
            if inside or isinstance(part, (dict, list)):  # most of a unit is lists of plain values
                yield from strings_under(part, name, inside)
