"""What a user can set to settle a doubt, as data that a command and a page each put into words."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from .errors import TraitscopeError


@dataclass(frozen=True)
class Remedy:
    """An option to set, such as `encoding`, and the condition `when` that is the right thing to do.

    Its `value` is text, True for a switch, or the column of each role. It is None where only the
    user can know it.
    """

    option: str
    value: str | bool | Mapping[str, str] | None = None
    when: str = ""

    @classmethod
    def columns(cls, when: str = "", **roles: str) -> "Remedy":
        """Make the remedy that gives these roles their columns."""
        return cls("columns", roles or None, when)

    @property
    def words(self) -> list[str]:
        """The option as the words of a command."""
        flag = "--" + self.option.replace("_", "-")
        if isinstance(self.value, Mapping):
            return [flag, ",".join(f"{role}={name}" for role, name in self.value.items())]
        if isinstance(self.value, str):
            return [flag, self.value]
        return [flag]

    def sentence(self, instruction: str = "") -> str:
        """Write the remedy with this instruction, which by default is the command line's."""
        instruction = instruction or f"set {shlex.join(self.words)}"
        if self.when:
            return f"{self.when}, {instruction}."
        return f"{instruction[0].upper()}{instruction[1:]}."


@dataclass(frozen=True)
class Advice:
    """A finding, with the remedies that would change it. As text, it is for the command line."""

    text: str
    remedies: tuple[Remedy, ...] = ()

    @classmethod
    def of(cls, text: str, *remedies: Remedy) -> "Advice":
        """Make advice of a finding and any remedies."""
        return cls(text, remedies)

    def __str__(self) -> str:
        return " ".join([self.text, *(remedy.sentence() for remedy in self.remedies)])


class Fixable(TraitscopeError):
    """A refusal that an option may settle. Its `advice` holds the cause and the remedies apart."""

    def __init__(self, cause: str, *remedies: Remedy) -> None:
        self.advice = Advice(cause, remedies)
        super().__init__(str(self.advice))


def advice_in(error: TraitscopeError) -> Advice:
    """Give an error as advice, which has remedies only if the error is `Fixable`."""
    return error.advice if isinstance(error, Fixable) else Advice(str(error))
