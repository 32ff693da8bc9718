"""Whom to group, and by which method's profiles."""

from typing import Literal

from pydantic import Field, model_validator

from ...domain import EngineSpec
from ...profiles import ProfileSettings
from ...runs.cohort import Cohort, users_for_list
from ...runs.scoring.design import seed_the_profiles
from ...runs.spec import RunSpec


class SegmentsSpec(RunSpec):
    """To score its segment, each user's agent is asked `runs` times for one held-out item."""

    usage = "segments --dataset --users --method ... --profile [--engine]"

    kind: Literal["segments"] = "segments"
    method: str = "apg"
    users: int = Field(default=200, ge=1)
    runs: int = Field(default=5, ge=1, le=100)
    cohort: Cohort = "everyone"
    seed: int = 0
    engine: EngineSpec = EngineSpec()
    profile: ProfileSettings = ProfileSettings()

    _seeded = model_validator(mode="before")(seed_the_profiles)
    _whole_list = model_validator(mode="before")(users_for_list)
