"""The settings of a study of rating variability."""

from typing import Annotated, Literal

from pydantic import Field

from ...domain import EngineSpec
from ...domain.settings import ALWAYS
from ...profiles import ProfileSettings
from ...runs.spec import DrawnFrom, Methods, ProfileEngine, RunSpec, Seed, Users


class VariabilitySpec(RunSpec):
    """The settings of a study in which agents rate their users' held-out items, none twice."""

    command_name = "study variability"

    kind: Literal["variability"] = "variability"
    methods: Methods = Field(default=("none", "recent", "agent4rec", "apg"), min_length=1)
    users: Users = 20
    runs: Annotated[int, ALWAYS] = Field(
        default=5, ge=1, le=100, title="Rounds", description="Most rounds of ten items a user."
    )
    seed: Annotated[Seed, ALWAYS] = 0
    engines: Annotated[tuple[EngineSpec, ...], ALWAYS] = Field(
        default=(EngineSpec(),), min_length=1
    )
    profile_engine: ProfileEngine = None
    cohort: DrawnFrom = "qualified"
    profile: ProfileSettings = ProfileSettings()
