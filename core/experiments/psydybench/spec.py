"""The settings of a PsyDyBench run."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ...domain import EngineSpec, TraitscopeError, choose
from ...runs.spec import RunSpec
from .personas.wording import phrases
from .raters.prompted import check_template

OWN = "own"
_FEWEST_TO_SEARCH = 4


def prompt_variants() -> dict[str, str]:
    """The shipped variants of the rating prompt, each with what it asks for."""
    return {name: variant["about"] for name, variant in phrases("variants").items()}


class DynamicsSpec(RunSpec):
    """`engines` rate the texts that `profile_engine`, the writer, wrote.

    `prompt` names a variant of the rating prompt; `template` is a prompt of one's own instead.
    `search` tries all variants on the first half of the personas and scores the second half.
    `keep_leaks` lets the texts name states and scores, and `short_texts` keeps them to a few
    sentences, for small models.
    """

    usage = "dynamics run ... [--template] --engines"
    profile_engine_flag = "--writer"

    kind: Literal["dynamics"] = "dynamics"
    personas: int = Field(default=300, ge=1, le=5000)
    days: int = Field(default=6, ge=1, le=60)
    seed: int = 0
    engines: tuple[EngineSpec, ...] = Field(default=(EngineSpec(),), min_length=1)
    profile_engine: EngineSpec = EngineSpec()
    scoring: Literal["corrected", "published"] = "corrected"
    cultures: bool = False
    anchor: bool = True
    temperature: float = Field(default=0.8, ge=0, le=2)
    repeats: int = Field(default=1, ge=1, le=20)
    extra_states: bool = False
    prompt: str = "standard"
    template: str = ""
    search: bool = False
    show_day_type: bool = False
    keep_leaks: bool = False
    short_texts: bool = False

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        choose("prompt", self.prompt, prompt_variants())
        if len({engine.name for engine in self.engines}) < len(self.engines):
            raise TraitscopeError("Each engine can be named only once.")
        if self.template:
            check_template(self.template)
            if self.prompt != "standard":
                raise TraitscopeError("Give either a prompt variant or a prompt of your own.")
            if not all(engine.prompted for engine in self.engines):
                raise TraitscopeError(
                    "The embedded rater reads no prompt, so a prompt of your own needs a language "
                    "model as the rater."
                )
        if self.search and (self.personas < _FEWEST_TO_SEARCH or self.days < 2):
            raise TraitscopeError("A prompt search needs at least four personas and two days.")
        return self

    @property
    def first_prompt(self) -> str:
        """The prompt in use, which is also where a search starts."""
        return OWN if self.template else self.prompt

    @property
    def changes(self) -> list[str]:
        """The settings that differ from the defaults and bear on the scores, in words."""
        said = {
            "six cultures": self.cultures,
            "no anchor": not self.anchor,
            f"temperature {self.temperature:g}": self.temperature != 0.8,
            f"{self.repeats} repeats": self.repeats > 1,
            "extra states": self.extra_states,
            f"{self.first_prompt} prompt": self.first_prompt != "standard",
            "prompt search": self.search,
            "day type shown": self.show_day_type,
            "leaks kept": self.keep_leaks,
            "short texts": self.short_texts,
            f"seed {self.seed}": self.seed != 0,
        }
        return [words for words, applies in said.items() if applies]

    def _option(self, name: str, optional: bool) -> list[str]:
        """A prompt of one's own reaches the command line as a file."""
        if name == "template":
            return ["--prompt", "prompt.txt"] if self.template else []
        return super()._option(name, optional)
