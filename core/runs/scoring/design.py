"""The settings that evaluations and studies share."""

from typing import Annotated, Any

from pydantic import Field, field_validator, model_validator

from ...domain import EngineSpec, TraitscopeError, choose
from ...domain.settings import ALWAYS, Flag, OneOf
from ...profiles import ProfileSettings
from ...tasks import FAIR, NDCG_FORMS, SAMPLERS, NdcgForm
from ..spec import DrawnFrom, Methods, ProfileEngine, RunSpec, Seed, Users, seed_the_profiles

DEFAULT_METHODS = ("none", "semantic", "apg")
_SAMPLER = OneOf(lambda: dict.fromkeys(SAMPLERS, ""))

FairTest = Annotated[
    bool,
    Field(
        title="Both tests",
        description="Ask in the fair test and in the paper's, and lead with the fair one.",
    ),
    Flag(names=("--fair-test/--no-fair-test",), default_help="only in the popularity study"),
]


class Design(RunSpec):
    """The settings that evaluations and studies share."""

    methods: Methods = ()
    users: Users = 20
    runs: Annotated[int, ALWAYS] = Field(
        default=5, ge=1, le=100, title="Questions", description="Draws of each user's questions."
    )
    negatives: Annotated[str, _SAMPLER, Flag(default_help="{}")] = Field(
        default=FAIR,
        title="Other candidates",
        description="What the real items are hidden among: contemporary (the fair test), uniform "
        "(the paper's), popular, niche or matched.",
    )
    fair_test: FairTest = False
    cohort: DrawnFrom = "qualified"
    ndcg: Annotated[NdcgForm, OneOf(lambda: NDCG_FORMS)] = Field(
        default="standard",
        title="Ranking score",
        description="standard, or release (ranks 1 and 2 score alike).",
    )
    rebuild: bool = Field(
        default=False,
        title="New profiles each run",
        description="Build new profiles for every run.",
    )
    seed: Seed = 0
    profile: ProfileSettings = ProfileSettings()
    engines: tuple[EngineSpec, ...] = Field(default=(EngineSpec(),), min_length=1, title="Engines")
    profile_engine: ProfileEngine = None

    _seeded = model_validator(mode="before")(seed_the_profiles)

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
