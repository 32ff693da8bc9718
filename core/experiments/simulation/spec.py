"""The settings of a simulated A/B test, and its arms."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from operator import attrgetter
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from ...domain import EngineSpec, TraitscopeError, UnknownChoice, choose
from ...domain.settings import Flag
from ...profiles import ProfileSettings
from ...recommenders.built_in import BUILT_IN_ARMS
from ...recommenders.serving import MOST_ARMS
from ...runs.cohort import ReadWith
from ...runs.methods.own_methods import is_function, register_function
from ...runs.spec import (
    DrawnFrom,
    OneMethod,
    ProfileEngine,
    RunSpec,
    Seed,
    Users,
    seed_the_profiles,
)
from .naming import shortest_ending
from .results import Evidence

DEFAULT_ARMS = ("popular", "random", "item-knn", "content", "als")
QUICK_ARMS = ("popular", "random", "content", "als")  # one of each kind


class StoredTable(BaseModel):
    """A user's table, kept in the workspace under `key`.

    `notes` say what was left out of it, and `options` are the command's words for how it was read.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    file: str
    key: str
    notes: tuple[str, ...] = ()
    options: ReadWith = ()

    def __str__(self) -> str:
        return self.file


class Arm(BaseModel):
    """One recommender in a test, under the `name` that results give it.

    It is `built_in`, a `function` or a `table`. A function whose own name another arm shares is
    `shown_as` a longer one.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    built_in: str = ""
    function: str = ""
    table: StoredTable | None = None
    shown_as: str = ""

    @classmethod
    def of(cls, given: str | Callable[..., object], name: str = "") -> "Arm":
        """Make an arm from a built-in arm's name, a function, or a loaded function's name."""
        if callable(given):
            given = register_function(given, lambdas=True)
            return cls(name=name or given.partition("#")[0], function=given)
        if is_function(given):
            return cls(name=name or given, function=given)
        return cls(name=name or given, built_in=choose("arm", given, BUILT_IN_ARMS))

    @property
    def label(self) -> str:
        """The arm's name as pages and reports show it."""
        if self.built_in and self.name.startswith(self.built_in):
            return BUILT_IN_ARMS[self.built_in].label + self.name.removeprefix(self.built_in)
        if self.function:
            return self.shown_as or self.name.rpartition(":")[2]
        return self.name

    @property
    def origin(self) -> str:
        """The name, file or function that stands for the arm in `--arms`."""
        if self.table:
            return self.table.file
        return self.built_in or self.function.partition("#")[0]


def _with_origin(arm: Arm, origins: set[str]) -> Arm:
    """The arm, labelled with as much of its path as sets it apart from the other `origins`."""
    if len(origins) == 1 or arm.built_in:
        return arm
    ending = shortest_ending(arm.origin, origins)
    if arm.function:
        return arm.model_copy(update={"shown_as": ending})
    if arm.name == PurePath(arm.origin).stem:
        return arm.model_copy(update={"name": ending})
    return arm.model_copy(update={"name": f"{ending}:{arm.name}"})


def _numbered(arm: Arm, number: int) -> Arm:
    shown_as = f"{arm.shown_as} ({number})" if arm.shown_as else ""
    return arm.model_copy(update={"name": f"{arm.name} ({number})", "shown_as": shown_as})


class SimulationSpec(RunSpec):
    """The settings of a simulated A/B test, in which each user's agent browses each arm.

    Where an arm or the `truth` is a table, make the spec with `simulation_spec`, which stores it.
    """

    kind: Literal["simulate"] = "simulate"
    arms: Annotated[tuple[Arm, ...], Flag(default_help="the built-in five")] = Field(
        default=tuple(map(Arm.of, DEFAULT_ARMS)),
        description="Comma-separated: random, popular, item-knn, content, als, a file of "
        "user,item,rank or user,item,score (with an arm column for several), or module:function. "
        f"At most {MOST_ARMS}.",
    )
    baseline: Annotated[str, Flag(default_help="the first arm")] = Field(
        default="", description="The arm that runs today, with which the others are compared."
    )
    method: OneMethod = "apg"
    users: Users = 100
    pages: int = Field(
        default=5, ge=1, le=50, title="Pages", description="Most pages in a session."
    )
    page_size: int = Field(
        default=5, ge=1, le=50, title="Items a page", description="Items on a page."
    )
    rounds: int = Field(
        default=1, ge=1, le=20, title="Rounds", description="Sessions with each recommender."
    )
    truth: Annotated[StoredTable | None, Flag(default_help="held-out events")] = Field(
        default=None,
        description="A file of user,item,rating from random exposure, to check against.",
    )
    control: bool = Field(
        default=True, title="With a control", description="Also run the agent with no profile."
    )
    cohort: DrawnFrom = "everyone"
    seed: Seed = 0
    profile: ProfileSettings = ProfileSettings()
    engine: EngineSpec = EngineSpec()
    profile_engine: ProfileEngine = None

    _seeded = model_validator(mode="before")(seed_the_profiles)

    @field_validator("arms", mode="before")
    @classmethod
    def _as_arms(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple):
            return given
        return [arm if isinstance(arm, Arm | Mapping) else Arm.of(arm) for arm in given]

    @field_validator("arms")
    @classmethod
    def _named_apart(cls, given: tuple[Arm, ...]) -> tuple[Arm, ...]:
        """Arms of one name are told apart by their paths, or else numbered, as in an A/A test."""
        if len(given) < 2:
            raise TraitscopeError(
                "An A/B test needs at least two recommenders, such as popular,als."
            )
        origins = defaultdict(set)
        for arm in given:
            origins[arm.name].add(arm.origin)
            origins[arm.label].add(arm.origin)
        arms: list[Arm] = []
        taken: set[str] = set()
        numbers: dict[str, int] = {}
        for plain in given:
            arm = first = _with_origin(plain, origins[plain.name] | origins[plain.label])
            while arm.name in taken or arm.label in taken:
                numbers[first.name] = numbers.get(first.name, 1) + 1
                arm = _numbered(first, numbers[first.name])
            taken |= {arm.name, arm.label}
            arms.append(arm)
        return tuple(arms)

    @model_validator(mode="after")
    def _knows_its_baseline(self) -> Self:
        _ = self.baseline_arm
        return self

    @property
    def baseline_arm(self) -> Arm:
        """The arm that `baseline` means, by its name, its label or its file."""
        if not self.baseline:
            return self.arms[0]
        for spelling in (attrgetter("name"), attrgetter("label"), attrgetter("origin")):
            for arm in self.arms:
                if spelling(arm) == self.baseline:
                    return arm
        raise UnknownChoice("baseline", self.baseline, [arm.name for arm in self.arms])

    @property
    def candidates(self) -> list[Arm]:
        """The arms other than the baseline."""
        return [arm for arm in self.arms if arm != self.baseline_arm]

    @property
    def evidence(self) -> Evidence:
        """What the test knows of real people's choices."""
        return "truth" if self.truth else "held-out"

    @property
    def table_notes(self) -> list[str]:
        """What was left out of the run's tables. Each note starts with its file's name."""
        tables = list(filter(None, [*(arm.table for arm in self.arms), self.truth]))
        files = {table.file for table in tables}
        notes = (
            note.replace(PurePath(table.file).name, shortest_ending(table.file, files), 1)
            for table in tables
            for note in table.notes
        )
        return list(dict.fromkeys(notes))

    def _words(self, name: str) -> list[str]:
        if name != "arms":
            return super()._words(name)
        words: list[str] = []
        repeats: Counter[tuple[str, str]] = Counter()
        for arm in self.arms:
            # A file is named once for all its arms, and again if they were given again.
            key = arm.origin, re.sub(r" \(\d+\)$", "", arm.name)
            repeats[key] += 1
            if not arm.table or repeats[key] > words.count(arm.origin):
                words.append(arm.origin)
        return ["--arms", ",".join(words)]

    def _reading_words(self) -> tuple[str, ...]:
        tables = filter(None, [*(arm.table for arm in self.arms), self.truth])
        return next((table.options for table in tables), ()) or super()._reading_words()
