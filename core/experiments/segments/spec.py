"""The settings of a run that groups users into segments."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from ...domain import EngineSpec
from ...domain.settings import Flag
from ...profiles import ProfileSettings
from ...runs.spec import DrawnFrom, OneMethod, RunSpec, Seed, Users, seed_the_profiles


class SegmentsSpec(RunSpec):
    """The settings of a run that groups users by their profiles, and scores each group's agents."""

    kind: Literal["segments"] = "segments"
    users: Users = 200
    method: Annotated[OneMethod, Flag(always=True, default_help="{}, or the run's own")] = "apg"
    runs: int = Field(
        default=5, ge=1, le=100, description="Questions to each agent, which score its segment."
    )
    picks: int = Field(
        default=1,
        ge=1,
        le=5,
        description="Real choices among a question's ten candidates. A user with fewer test events "
        "is grouped, but not scored.",
    )
    cohort: DrawnFrom = "everyone"
    seed: Seed = 0
    profile: ProfileSettings = ProfileSettings()
    engine: EngineSpec = EngineSpec()

    _seeded = model_validator(mode="before")(seed_the_profiles)
