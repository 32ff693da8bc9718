"""The record of a run: its spec, its state and its results."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ..domain import Json, TraitscopeError, engine_kind
from ..domain.engines import FALLBACKS
from ..llm import Allowance, CostEstimate, Limits, Unusable
from ..llm.batches.records import Batch

if TYPE_CHECKING:
    from .spec import SharedSettings


def _no_usage() -> Json:
    return {"calls": 0, "cached": 0, "cost": 0.0, "input_tokens": 0, "output_tokens": 0}


@dataclass(frozen=True, slots=True)
class Waiting:
    """The progress of the batches that a run is waiting for.

    `batches` are the provider's ids. `answered` is None if the provider counts only at the end.
    `submitted` and `checked` are Unix seconds. `attended` says that a process is there to collect
    the replies; without one, resuming the run collects them.
    """

    batches: tuple[str, ...]
    calls: int
    answered: int | None
    round: int
    submitted: float
    checked: float
    attended: bool
    cancelling: bool
    note: str

    @classmethod
    def on(cls, batches: Sequence[Batch], *, attended: bool) -> Waiting:
        """Sum up the state of these batches."""
        counts = [batch.answered for batch in batches if batch.answered is not None]
        return cls(
            batches=tuple(batch.remote for batch in batches if batch.remote),
            calls=sum(batch.calls for batch in batches),
            answered=sum(counts) if counts else None,
            round=max(batch.round for batch in batches),
            submitted=min(batch.sent for batch in batches),
            checked=min(batch.checked or batch.sent for batch in batches),
            attended=attended,
            cancelling=any(batch.cancelling for batch in batches),
            note=next((batch.note for batch in batches if batch.note), ""),
        )


@dataclass(frozen=True)
class Run:
    """The record of one run: its settings, its progress, its spending and its results.

    `status` is `queued`, `running`, `waiting` or `finished`, or one that can be resumed: `stopped`
    (by a cap, a provider or failed units; see `message`), `cancelled` or `interrupted` (its process
    died). `dataset` is a fingerprint; the dataset's name and description are as they were at the
    start. `summary` holds the results, and is left empty in lists of runs.

    For a run that calls a model, the caps of `limits` count all its attempts. `most_calls`,
    `most_tokens` and `most_cost` are the top of its estimate; with no cap, it stops a quarter above
    that. `finishing` counts the calls that a stopping run is waiting for. `unusable` counts the
    unusable answers by reason, and a `retrying` run asks for them again.

    While a provider has its batches, `status` is `waiting`, and `waiting` says how far they are. It
    can be resumed unless a process is already collecting them. Such an attempt can outlast its
    process, so `attempt_began` records its start. `rounds` is how many rounds of batches were
    expected, and `counted` has the keys of the batched answers that `unusable` already includes.
    """

    id: str
    kind: str
    title: str
    status: str
    spec: Json
    created: float
    command: str = ""
    engines: tuple[str, ...] = ()
    dataset: str = ""
    dataset_name: str = ""
    description: str = ""
    version: str = ""
    imported: bool = False
    done: int = 0
    total: int = 0
    progress: float = 0.0
    seconds: float = 0.0
    seconds_left: float | None = None
    message: str = ""
    failures: dict[str, str] = field(default_factory=dict)
    usage: Json = field(default_factory=_no_usage)
    summary: Json = field(default_factory=dict)
    limits: Limits | None = None
    most_calls: int | None = None
    most_cost: float | None = None
    most_tokens: int | None = None
    finishing: int = 0
    unusable: tuple[Unusable, ...] = ()
    retrying: bool = False
    warnings: tuple[str, ...] = ()
    waiting: Waiting | None = None
    attempt_began: float = 0.0
    rounds: int = 0
    counted: tuple[str, ...] = ()

    @cached_property
    def settings(self) -> SharedSettings:
        """The settings that every kind of run has, read from `spec`."""
        from .spec import SharedSettings  # listing runs does without it, and without NumPy

        return SharedSettings.model_validate(self.spec)

    @property
    def paid(self) -> bool:
        """Whether any of its engines makes paid model calls."""
        return any(kind.paid for kind in map(engine_kind, self.engines) if kind)

    @property
    def allowance(self) -> Allowance | None:
        """The top of its estimate, or None until it has one."""
        if self.most_calls is None or self.most_tokens is None:
            return None
        return Allowance(self.most_calls, self.most_tokens, self.most_cost)

    def expecting(self, rest: CostEstimate) -> Run:
        """Return the run with a new allowance: its spending so far, plus the top of `rest`."""
        tokens = self.usage.get("input_tokens", 0) + self.usage.get("output_tokens", 0)
        top = Allowance.of(rest).plus(self.usage["calls"], tokens, self.usage["cost"])
        return replace(self, most_calls=top.calls, most_tokens=top.tokens, most_cost=top.cost)

    @property
    def engines_used(self) -> list[str]:
        """The names of its engines, or of their fallbacks where the results show that one ran."""
        in_results = {row.get("engine") for row in self.results}
        fallbacks = {engine: name for name, (engine, _) in FALLBACKS.items() if name in in_results}
        return [fallbacks.get(engine, engine) for engine in self.engines]

    @property
    def active(self) -> bool:
        """Whether a process is working on it, or is about to."""
        return self.status in ("queued", "running") or bool(self.waiting and self.waiting.attended)

    @property
    def batched(self) -> bool:
        """Whether its last attempt sent its calls in batches."""
        return bool(self.limits and self.limits.batch)

    @property
    def revision(self) -> tuple[str, int, float]:
        """A key for caching its results. It changes whenever they may have, as on a retry."""
        return self.status, self.done, 0.0 if self.active else self.seconds

    @property
    def resumable(self) -> bool:
        """Whether it is unfinished, idle and not imported."""
        return not self.active and self.status != "finished" and not self.imported

    @property
    def results(self) -> list[Json]:
        """The summary's table of results, with one row for each engine, method and metric."""
        rows: list[Json] = self.summary.get("results", [])
        return rows

    def require_no_batches(self) -> None:
        """Raise if the run is waiting for batches, whose paid replies would otherwise be lost."""
        if self.waiting:
            raise TraitscopeError(
                f"The run {self.id} is waiting for a batch. First let it collect the replies "
                "(traitscope runs resume), or cancel it (traitscope runs cancel)."
            )
