"""The settings of a study of rating variability."""

from typing import Literal

from pydantic import Field, model_validator

from ...domain import EngineSpec
from ...profiles import ProfileSettings
from ...runs.cohort import Cohort, users_for_list
from ...runs.spec import RunSpec


class VariabilitySpec(RunSpec):
    """Each agent rates up to `runs` rounds of ten of its user's held-out items, none twice."""

    usage = "study variability --dataset --methods --users --runs --seed --engines ... --profile"

    kind: Literal["variability"] = "variability"
    methods: tuple[str, ...] = Field(default=("none", "recent", "agent4rec", "apg"), min_length=1)
    users: int = Field(default=20, ge=1)
    runs: int = Field(default=5, ge=1, le=100)
    cohort: Cohort = "qualified"
    seed: int = 0
    engines: tuple[EngineSpec, ...] = Field(default=(EngineSpec(),), min_length=1)
    profile_engine: EngineSpec | None = None
    profile: ProfileSettings = ProfileSettings()

    _whole_list = model_validator(mode="before")(users_for_list)
