"""All that changes a profile or its policies, besides the data and the engine."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..datasets import Dataset
from ..domain import Json
from .mapping import statistic

OWN_WINDOW = 200
_JOINT_PROBES = (2, 3)
_PLACEBO_RUNS = 5
_PAID_PROBES = (3, 8)
_FREE_PROBES = (8, 8)


class ProfileSettings(BaseModel):
    """`probing` defaults to joint for an LLM, unless `rule` or `placebo_runs` asks for single.

    `probes` and `max_probes` default to 2 and 3 in joint probing. In single probing they are 3 and
    8 for an LLM, and 8 where calls are free.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    window: int = Field(default=15, ge=1, le=500)
    passes: int = Field(default=3, ge=1, le=10)
    seed: int = 0
    path: Literal["template", "generated"] = "template"
    rule: Literal["placebo", "any-change"] = "placebo"
    probes: int | None = Field(default=None, ge=1, le=100)
    max_probes: int | None = Field(default=None, ge=1, le=100)
    placebo_runs: int = Field(default=_PLACEBO_RUNS, ge=1, le=20)
    max_traits: int = Field(default=12, ge=1, le=50)
    fields: tuple[str, ...] | None = None
    hide_titles: bool = False
    probing: Literal["joint", "single"] | None = None

    @model_validator(mode="after")
    def _rule_fits(self) -> Self:
        if self.probing == "joint" and self.rule == "any-change":
            raise ValueError("the any-change rule needs single probing")
        return self

    def on(self, dataset: Dataset | None) -> Self:
        """With the dataset's own default for the window, unless one was given.

        One person's tastes show only against the rest of their history, so more of it is read.
        """
        if not (dataset and dataset.one_person) or "window" in self.model_fields_set:
            return self
        events = int(dataset.train_counts[0])
        return self.model_copy(update={"window": max(self.window, min(events, OWN_WINDOW))})

    def is_joint(self, deterministic: bool) -> bool:
        if self.probing:
            return self.probing == "joint"
        return not deterministic and (self.rule, self.placebo_runs) == ("placebo", _PLACEBO_RUNS)

    def probe_counts(self, deterministic: bool) -> tuple[int, int]:
        """How many probes every trait gets, and how many an inconclusive one may reach."""
        joint = self.is_joint(deterministic)
        first, most = _JOINT_PROBES if joint else _FREE_PROBES if deterministic else _PAID_PROBES
        first = self.probes or min(first, self.max_probes or first)
        if not joint and (deterministic or self.rule == "any-change"):
            return first, first
        return first, max(first, self.max_probes or most)

    def unchanged_runs(self, deterministic: bool) -> int:
        """How often the unchanged profile decides each probe."""
        return 1 if deterministic or self.rule == "any-change" else self.placebo_runs

    def for_traits(self) -> Json:
        """The settings that stages 1 and 2 depend on."""
        return self.model_dump(include={"window", "passes", "seed", "max_traits", "hide_titles"})

    def for_policy(self, deterministic: bool) -> Json:
        """What a policy's key holds. Without defaults, a new setting leaves stored ones found."""
        changed = self.model_dump(exclude_defaults=True, exclude={"probing"})
        if self.is_joint(deterministic):
            changed["probing"] = "joint"
            if statistic.VERSION > 1:
                changed["statistic"] = statistic.VERSION
        return changed

    def window_flag(self, dataset: Dataset | None) -> str:
        """What a command needs besides `flags`, where the usual window is not the dataset's own."""
        usual = ProfileSettings()
        return f" --window {self.window}" * (
            self.window == usual.window != usual.on(dataset).window
        )

    def flags(self) -> list[str]:
        """The command-line options that give these settings."""
        words = []
        for name, value in self.model_dump(exclude_defaults=True).items():
            words.append("--" + name.replace("_", "-"))
            if value is not True:
                words.append(",".join(value) if isinstance(value, tuple) else str(value))
        return words
