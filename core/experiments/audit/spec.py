"""The settings of an audit."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from ...domain import EngineSpec, TraitscopeError
from ...domain.settings import ALWAYS, Flag
from ...profiles import AUDITED, ProfileSettings
from ...runs.spec import DrawnFrom, RunSpec, Users


class AuditSpec(RunSpec):
    """The settings of an audit, which checks the traits in a cohort's profiles.

    Its users are those that an evaluation with the same `profile.seed` draws.
    """

    kind: Literal["audit"] = "audit"
    users: Users = 40
    method: Annotated[str, ALWAYS] = Field(
        default=AUDITED,
        title="Profiles",
        description="A method or a set. audited is apg with any reviews applied.",
    )
    seeds: Annotated[int, ALWAYS] = Field(
        default=2,
        ge=0,
        le=10,
        title="Other seeds",
        description="More builds of each profile, to test stability.",
    )
    engine: Annotated[EngineSpec, ALWAYS] = EngineSpec()
    judge: EngineSpec | None = Field(
        default=None,
        title="Judge",
        description="A language model that also checks each profile, in one call. It can check "
        "wordings that the free checks cannot.",
    )
    tasks: Annotated[tuple[str, ...], Flag(default_help="all that apply")] = Field(
        default=(), title="Tasks", description="The tasks on which each trait's effect is tested."
    )
    cohort: DrawnFrom = "longest"
    profile: ProfileSettings = ProfileSettings()

    @field_validator("judge")
    @classmethod
    def _is_a_model(cls, judge: EngineSpec | None) -> EngineSpec | None:
        if judge and not judge.prompted:
            raise TraitscopeError(
                f"The judge must be a language model, as PROVIDER:MODEL, not '{judge.name}'. "
                "The free checks run with or without one."
            )
        return judge
