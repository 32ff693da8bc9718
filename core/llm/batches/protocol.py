"""What every provider's batch API does."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from ...domain import Json
from ..calls import Message
from ..providers.faults import Fault
from ..providers.protocol import Reply
from .records import Batch

CLOCK_SLACK = 2 * 86_400
"""Seconds by which this machine's clock may be ahead of the provider's."""


@dataclass(frozen=True, slots=True)
class Remote:
    """A batch as the provider reports it. `results` names what can be downloaded.

    `failure` is why the whole batch was turned down, at no charge. `seconds` is how long it took.
    """

    id: str
    ended: bool
    cancelled: bool
    answered: int | None
    results: tuple[str, ...] = ()
    failure: Fault | None = None
    seconds: float = 0.0


class BatchApi(Protocol):
    """One SDK's batches. Its methods make one attempt, and raise `Fault` if that fails."""

    most_calls: int
    most_bytes: int
    marks: bool
    """Whether a marker singles a batch out. If not, only its results show whose it is."""

    def line(self, key: str, messages: tuple[Message, ...], parameters: Json) -> Json: ...

    def prepare(self, batch: Batch, lines: Sequence[Json]) -> str:
        """Do all that costs nothing and can be repeated, and return the batch's marker."""

    def create(self, batch: Batch, lines: Sequence[Json]) -> str:
        """Start the batch, and return the provider's id for it."""

    def candidates(self, batch: Batch) -> list[Remote]:
        """Those of the provider's batches that this one could be."""

    def retrieve(self, remote: str) -> Remote: ...

    def cancel(self, remote: str) -> None: ...

    def results(self, remote: Remote) -> Iterator[tuple[str, Reply | Fault]]:
        """Each line's key and outcome, in any order. Lines that never ran may be missing."""


def json_lines(chunks: Iterable[bytes]) -> Iterator[Json]:
    """Split as bytes: the SDKs' own lines also end at separators that a reply may hold."""
    import httpx2

    with tempfile.TemporaryFile() as file:
        try:
            file.writelines(chunks)
        except httpx2.HTTPError:
            raise Fault("passing", "the download of the results broke off") from None
        file.seek(0)
        yield from (json.loads(line) for line in file if line.strip())
