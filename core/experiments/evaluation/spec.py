"""What an evaluation is to do, as it is stored with its run."""

from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from ...domain import EngineSpec, TraitscopeError, choose
from ...profiles import ProfileSettings
from ...runs.cohort import Cohort, users_for_list
from ...runs.spec import RunSpec
from ...tasks import FAIR, PAPER, SAMPLERS, TASKS, NdcgForm
from .own_methods import register_function

DEFAULT_METHODS = ("none", "semantic", "apg")
PAPER_METHODS = ("none", "recent", "recagent", "agent4rec", "semantic", "apg")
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


class EvaluationSpec(Design):
    """Methods on the three tasks. `chance`, `popularity` and `item-knn` always take part.

    A method is a built-in one, a reference, a stored set's name or a Python function. With no
    `tasks`, all that the dataset supports are run. Each of the `runs` redraws the instances, and
    with `rebuild` the profiles too.

    The negatives are `contemporary` by default, which is the fair test. `fair_test` asks every
    question twice: under those, which lead, and under `negatives`, by default the paper's then.
    """

    usage = f"evaluate [--tasks] {DESIGN_OPTIONS}"

    kind: Literal["evaluate"] = "evaluate"
    methods: tuple[str, ...] = DEFAULT_METHODS
    tasks: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _beside_the_papers_test(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("fair_test"):
            return {"negatives": PAPER} | given
        return given

    def _option(self, name: str, optional: bool) -> list[str]:
        """`--fair-test` changes the default of `--negatives`, so beside it they are spelt out."""
        if name == "negatives" and self.fair_test:
            optional = False
        return super()._option(name, optional)

    @field_validator("tasks")
    @classmethod
    def _known_tasks(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(choose("task", task, TASKS) for task in given))
