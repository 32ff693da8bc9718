"""The settings that evaluations and studies share."""

from typing import Any

from pydantic import Field, field_validator, model_validator

from ...domain import EngineSpec, TraitscopeError, choose
from ...profiles import ProfileSettings
from ...tasks import FAIR, SAMPLERS, NdcgForm
from ..cohort import Cohort, users_for_list
from ..methods.own_methods import register_function
from ..spec import RunSpec

DEFAULT_METHODS = ("none", "semantic", "apg")
DESIGN_OPTIONS = "--dataset --methods --users --runs ... --profile [--engines]"


def seed_the_profiles(given: Any) -> Any:
    """For a spec's validator: profiles follow `seed` unless they are given one of their own."""
    if not isinstance(given, dict) or "seed" not in given:
        return given
    profile = given.get("profile", {})
    if isinstance(profile, ProfileSettings):
        profile = profile.model_dump(exclude_unset=True)
    if not isinstance(profile, dict):
        return given
    return given | {"profile": {"seed": given["seed"]} | profile}


class Design(RunSpec):
    """What evaluations and studies share: who is asked, how often, and on which engines."""

    methods: tuple[str, ...] = ()
    users: int = Field(default=20, ge=1)
    runs: int = Field(default=5, ge=1, le=100)
    negatives: str = FAIR
    fair_test: bool = False
    cohort: Cohort = "qualified"
    ndcg: NdcgForm = "standard"
    rebuild: bool = False
    seed: int = 0
    engines: tuple[EngineSpec, ...] = Field(default=(EngineSpec(),), min_length=1)
    profile_engine: EngineSpec | None = None
    profile: ProfileSettings = ProfileSettings()

    _seeded = model_validator(mode="before")(seed_the_profiles)
    _whole_list = model_validator(mode="before")(users_for_list)

    @field_validator("methods", mode="before")
    @classmethod
    def _name_functions(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple):
            return given
        return [register_function(method) if callable(method) else method for method in given]

    @field_validator("methods", "engines")
    @classmethod
    def _once_each(cls, given: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(given))

    @field_validator("engines")
    @classmethod
    def _named_apart(cls, given: tuple[EngineSpec, ...]) -> tuple[EngineSpec, ...]:
        if len({engine.name for engine in given}) < len(given):
            raise TraitscopeError("Results are listed by engine, so two may not share a name.")
        return given

    @field_validator("negatives")
    @classmethod
    def _known_sampler(cls, given: str) -> str:
        return choose("sampler", given, SAMPLERS)
