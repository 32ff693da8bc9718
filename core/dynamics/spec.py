"""The settings of a PsyDyBench run."""

import shlex
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..domain import EngineSpec, TraitscopeError, choose
from .prompted_rater import check_template
from .wording import phrases

OWN = "own"
_FEWEST_TO_SEARCH = 4


def prompt_variants() -> dict[str, str]:
    """The shipped variants of the rating prompt, each with what it asks for."""
    return {name: variant["about"] for name, variant in phrases("variants").items()}


class DynamicsSpec(BaseModel):
    """`engines` rate the texts that `profile_engine`, the writer, wrote.

    `prompt` names a variant of the rating prompt; `template` is a prompt of one's own instead.
    `search` tries all variants on the first half of the personas and scores the second half.
    `keep_leaks` lets the texts name states and scores, and `short_texts` keeps them to a few
    sentences, for small models.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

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

    @property
    def command(self) -> str:
        words = ["traitscope", "dynamics", "run"]
        apart = {"kind", "engines", "profile_engine", "template"}
        for name, value in self.model_dump(exclude_defaults=True, exclude=apart).items():
            flag = ("--no-" if value is False else "--") + name.replace("_", "-")
            words += [flag] if isinstance(value, bool) else [flag, str(value)]
        words += ["--prompt", "prompt.txt"] if self.template else []
        return shlex.join([*words, *engine_flags(self.engines, self.profile_engine, "--writer")])


def engine_flags(engines: tuple[EngineSpec, ...], other: EngineSpec | None, flag: str) -> list[str]:
    """The command-line options that name these engines, and `other` under `flag`."""
    words = [word for engine in engines for word in ("--engine", engine.name)]
    words += [flag, other.name] if other else []
    for option, field in (("--base-url", "base_url"), ("--max-tokens", "max_tokens")):
        given = [value for e in (*engines, other) if e and (value := getattr(e, field))]
        words += [option, str(given[0])] if given else []
    return words
