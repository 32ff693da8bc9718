"""All that changes a profile or its policies, besides the data and the engine."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from ..domain import Json

_PAID_PROBES = (3, 8)
_FREE_PROBES = (8, 8)


class ProfileSettings(BaseModel):
    """`probes` and `max_probes` default to 3 and 8 for an LLM, and to 8 where calls are free."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    window: int = Field(default=15, ge=1, le=500)
    passes: int = Field(default=3, ge=1, le=10)
    seed: int = 0
    path: Literal["template", "generated"] = "template"
    rule: Literal["placebo", "any-change"] = "placebo"
    probes: int | None = Field(default=None, ge=1, le=100)
    max_probes: int | None = Field(default=None, ge=1, le=100)
    placebo_runs: int = Field(default=5, ge=1, le=20)
    max_traits: int = Field(default=12, ge=1, le=50)
    fields: tuple[str, ...] | None = None
    hide_titles: bool = False

    def probe_counts(self, deterministic: bool) -> tuple[int, int]:
        """How many probes every trait gets, and how many an inconclusive one may reach."""
        first, most = _FREE_PROBES if deterministic else _PAID_PROBES
        first = self.probes or min(first, self.max_probes or first)
        if deterministic or self.rule == "any-change":
            return first, first
        return first, max(first, self.max_probes or most)

    def unchanged_runs(self, deterministic: bool) -> int:
        """How often the unchanged profile decides each probe."""
        return 1 if deterministic or self.rule == "any-change" else self.placebo_runs

    def for_traits(self) -> Json:
        """The settings that stages 1 and 2 depend on."""
        return self.model_dump(include={"window", "passes", "seed", "max_traits", "hide_titles"})

    def flags(self) -> list[str]:
        """The command-line options that give these settings."""
        words = []
        for name, value in self.model_dump(exclude_defaults=True).items():
            words.append("--" + name.replace("_", "-"))
            if value is not True:
                words.append(",".join(value) if isinstance(value, tuple) else str(value))
        return words
