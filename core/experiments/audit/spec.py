"""What an audit is to check."""

from typing import Literal

from pydantic import Field, field_validator, model_validator

from ...domain import EngineSpec, TraitscopeError
from ...profiles import AUDITED, ProfileSettings
from ...runs.cohort import Cohort, users_for_list
from ...runs.spec import RunSpec


class AuditSpec(RunSpec):
    """Checks the profiles of the users that an evaluation with the same `profile.seed` draws.

    `audited` means each user's latest reviewed version, or else their `apg` profile. Stability is
    tested on `seeds` more builds, and effect on `tasks`: by default all that the data supports.
    `judge` is a model that also checks each profile, in one call.
    """

    usage = "audit --dataset --users --method --seeds --engine --tasks ... --profile"

    kind: Literal["audit"] = "audit"
    method: str = AUDITED
    users: int = Field(default=40, ge=1)
    seeds: int = Field(default=2, ge=0, le=10)
    tasks: tuple[str, ...] = ()
    engine: EngineSpec = EngineSpec()
    profile: ProfileSettings = ProfileSettings()
    judge: EngineSpec | None = None
    cohort: Cohort = "longest"

    _whole_list = model_validator(mode="before")(users_for_list)

    @field_validator("judge")
    @classmethod
    def _is_a_model(cls, judge: EngineSpec | None) -> EngineSpec | None:
        if judge and not judge.prompted:
            raise TraitscopeError(
                f"The judge must be a language model, as PROVIDER:MODEL, not '{judge.name}'. "
                "The free checks run with or without one."
            )
        return judge
