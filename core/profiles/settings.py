"""The settings that change a profile or its policies, besides the data and the engine."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..domain import FIELDS, Json
from ..domain.settings import Flag, flag_name, option_words
from .mapping import statistic

if TYPE_CHECKING:
    from ..datasets import Dataset

OWN_WINDOW = 200  # the window for one person's history
# The probes that every trait gets, and the most that an inconclusive one may reach.
_JOINT_PROBES = (2, 3)
_PAID_PROBES = (3, 8)
_FREE_PROBES = (8, 8)
_PLACEBO_RUNS = 5


class ProfileSettings(BaseModel):
    """How profiles are built (stages 1 and 2), and how their traits are tested (stage 3).

    `probing` defaults to joint for an LLM, unless `rule` or `placebo_runs` asks for single.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    window: Annotated[int, Flag(default_help="15; for one person's history, 200")] = Field(
        default=15, ge=1, le=500, description="Latest training events to read."
    )
    standouts: int = Field(
        default=6, ge=0, le=20, description="Earlier best and worst ratings to add to the window."
    )
    passes: int = Field(default=3, ge=1, le=10, description="Extraction passes.")
    seed: int = Field(default=0, description="Seeds every draw: the same seed, the same result.")
    path: Literal["template", "generated"] = Field(
        default="template", description="The decision path: template or generated."
    )
    rule: Literal["placebo", "any-change"] = Field(
        default="placebo", description="What verifies a trait: placebo or any-change."
    )
    probes: Annotated[int | None, Flag(default_help="2 if joint, else 3 for an LLM, else 8")] = (
        Field(default=None, ge=1, le=100, description="Probes for each task.")
    )
    max_probes: Annotated[int | None, Flag(default_help="3 if joint, else 8")] = Field(
        default=None, ge=1, le=100, description="Probes for an inconclusive trait."
    )
    placebo_runs: int = Field(
        default=_PLACEBO_RUNS,
        ge=1,
        le=20,
        description="Unchanged runs for each probe, in single probing.",
    )
    max_traits: int = Field(default=12, ge=1, le=50, description="Most traits to keep.")
    fields: tuple[str, ...] | None = Field(
        default=None, description=f"Item fields the agent sees, from {', '.join(FIELDS)}."
    )
    hide_titles: bool = Field(
        default=False, description="The control for a model that has memorised the data."
    )
    probing: Annotated[Literal["joint", "single"] | None, Flag(default_help="joint for an LLM")] = (
        Field(
            default=None,
            description="Negate traits several to a call (joint), or one at a time (single).",
        )
    )

    @model_validator(mode="after")
    def _rule_fits(self) -> Self:
        if self.probing == "joint" and self.rule == "any-change":
            raise ValueError("the any-change rule needs single probing")
        return self

    def on(self, dataset: Dataset | None) -> Self:
        """Copy the settings with the dataset's own default window, unless one was given.

        One person's tastes show only against the rest of their history, so more of it is read.
        """
        if not (dataset and dataset.one_person) or "window" in self.model_fields_set:
            return self
        events = int(dataset.train_counts[0])
        return self.model_copy(update={"window": max(self.window, min(events, OWN_WINDOW))})

    def in_effect(self, dataset: Dataset) -> Self:
        """Copy the settings as they act on this dataset.

        Standouts need feedback. One person's history needs none, since far more of it is read.
        """
        settings = self.on(dataset)
        if dataset.scale and not dataset.one_person:
            return settings
        return settings.model_copy(update={"standouts": 0})

    def is_joint(self, deterministic: bool) -> bool:
        """Whether several traits are negated in one call, on such an engine."""
        if self.probing:
            return self.probing == "joint"
        return not deterministic and (self.rule, self.placebo_runs) == ("placebo", _PLACEBO_RUNS)

    def probe_counts(self, deterministic: bool) -> tuple[int, int]:
        """How many probes every trait gets, and how many an inconclusive one may reach."""
        joint = self.is_joint(deterministic)
        if joint:
            first, most = _JOINT_PROBES
        elif deterministic:
            first, most = _FREE_PROBES
        else:
            first, most = _PAID_PROBES
        first = self.probes or min(first, self.max_probes or first)
        if not joint and (deterministic or self.rule == "any-change"):
            return first, first
        return first, max(first, self.max_probes or most)

    def unchanged_runs(self, deterministic: bool) -> int:
        """How often the unchanged profile decides each probe."""
        return 1 if deterministic or self.rule == "any-change" else self.placebo_runs

    def for_traits(self) -> Json:
        """The settings that stages 1 and 2 depend on."""
        used = self.model_dump(include={"window", "passes", "seed", "max_traits", "hide_titles"})
        return used | {"standouts": self.standouts} if self.standouts else used

    def for_policy(self, deterministic: bool) -> Json:
        """The settings in a policy's key.

        Defaults are left out, so that adding a setting does not change the keys of stored policies.
        """
        changed = self.model_dump(exclude_defaults=True, exclude={"probing", "standouts"})
        if self.is_joint(deterministic):
            changed["probing"] = "joint"
            if statistic.VERSION > 1:
                changed["statistic"] = statistic.VERSION
        return changed

    def flags(self) -> list[str]:
        """Write the command-line options for the settings that differ from their defaults."""
        words = []
        for name, value in self.model_dump(exclude_defaults=True).items():
            words += option_words(flag_name(name, type(self).model_fields[name]), value)
        return words

    def window_flags(self, dataset: Dataset | None) -> list[str]:
        """Write `--window` where `flags` leaves it out, though the dataset has another default."""
        usual = ProfileSettings()
        if self.window == usual.window and usual.on(dataset).window != usual.window:
            return ["--window", str(self.window)]
        return []
