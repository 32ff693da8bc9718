"""The settings of a PsyDyBench run."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ...domain import EngineSpec, TraitscopeError, choose
from ...domain.settings import ALWAYS, Flag, OneOf
from ...runs.spec import RunSpec
from .personas.templates import phrases
from .raters.prompted import check_template

OWN = "own"
_FEWEST_TO_SEARCH = 4
_ABLATION = Flag(group="Ablations")


def prompt_variants() -> dict[str, str]:
    """The shipped variants of the rating prompt, each with what it asks for."""
    return {name: variant["about"] for name, variant in phrases("variants").items()}


class DynamicsSpec(RunSpec):
    """The settings of a PsyDyBench run, in which `engines` rate the days that a writer wrote.

    The writer is the `profile_engine`. `template` is a rating prompt of one's own, in place of the
    variant that `prompt` names.
    """

    command_name = "dynamics run"

    kind: Literal["dynamics"] = "dynamics"
    personas: int = Field(
        default=300, ge=1, le=5000, title="Personas", description="How many personas to seed."
    )
    days: int = Field(default=6, ge=1, le=60, title="Days", description="Days for each persona.")
    seed: int = Field(default=0, title="Seed", description="Seeds the personas and their days.")
    scoring: Literal["corrected", "published"] = Field(
        default="corrected", description="corrected, or published to match the authors' numbers."
    )
    cultures: bool = Field(
        default=False,
        title="Six cultures",
        description="Deal the personas to six nations, with shifted traits.",
    )
    anchor: Annotated[bool, _ABLATION] = Field(
        default=True,
        title="Baseline anchor",
        description="Tell the rater each persona's usual level and range.",
    )
    temperature: Annotated[float, _ABLATION] = Field(
        default=0.8, ge=0, le=2, title="Temperature", description="The rater's temperature."
    )
    repeats: Annotated[int, _ABLATION] = Field(
        default=1, ge=1, le=20, title="Repeats", description="Ratings of each day."
    )
    extra_states: Annotated[bool, _ABLATION] = Field(
        default=False, title="Extra states", description="Also rate exhaustion, fatigue and flow."
    )
    prompt: Annotated[str, _ABLATION, OneOf(prompt_variants)] = Field(
        default="standard",
        title="Rating prompt",
        description="A variant's name or, on the command line, a template file.",
    )
    search: Annotated[bool, _ABLATION] = Field(
        default=False,
        title="Prompt search",
        description="Try each variant on half the personas, and score the best on the rest.",
    )
    show_day_type: Annotated[bool, _ABLATION] = Field(
        default=False,
        title="Show the day type",
        description="Tell the rater if a day was low, typical or high.",
    )
    keep_leaks: Annotated[bool, _ABLATION] = Field(
        default=False, title="Keep leaks", description="Let the texts name states and scores."
    )
    short_texts: bool = Field(
        default=False, title="Short texts", description="A few sentences each, for small models."
    )
    template: str = ""
    engines: Annotated[tuple[EngineSpec, ...], ALWAYS] = Field(
        default=(EngineSpec(),), min_length=1, title="Rated by"
    )
    profile_engine: Annotated[EngineSpec, Flag(names=("--writer", "--profile-engine"))] = Field(
        default=EngineSpec(),
        title="Written by",
        description="Writes the texts. They are written once and kept, so every rater reads the "
        "same.",
    )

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

    def _words(self, name: str) -> list[str]:
        if name == "template" and self.template:  # it reaches the command line as a file
            return ["--prompt", "prompt.txt"]
        return super()._words(name)
