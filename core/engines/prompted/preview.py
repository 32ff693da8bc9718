"""Previews the prompt that a model would be sent, without calling one."""

from collections.abc import Callable
from typing import Any, NoReturn, cast

from ...domain import Catalogue, EngineSpec, Unavailable, Wording
from ...llm import Model, ModelSession
from ..protocol import Engine
from .engine import PromptedEngine


class _Caught(Exception):
    pass


class _Catcher:
    """A stand-in for a model, which raises the first prompt that it is given."""

    spec = EngineSpec("openai:preview")
    address = ""

    def ask(self, *, system: str, user: str, **_: Any) -> NoReturn:
        raise _Caught(system, user)


def first_prompt(
    catalogue: Catalogue, wording: Wording, work: Callable[[Engine], object]
) -> tuple[str, str]:
    """Return the system and user messages of the first call that `work` would make."""
    try:
        work(PromptedEngine(catalogue, cast(Model, _Catcher()), ModelSession()).reworded(wording))
    except _Caught as caught:
        return caught.args[0], caught.args[1]
    raise Unavailable("This user gives the prompt nothing to ask about.")
