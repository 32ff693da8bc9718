"""How far the batches are that a run waits for."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..llm.batches.records import Batch


@dataclass(frozen=True, slots=True)
class Waiting:
    """`batches` are the provider's ids. `answered` is None if it counts only at the end.

    `submitted` and `checked` are Unix seconds. `attended` says that a process is there to collect
    the replies; without one, resuming does.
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
    def on(cls, batches: Sequence[Batch], *, attended: bool) -> "Waiting":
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
