"""The interface that the providers' batch APIs have in common."""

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
class RemoteBatch:
    """A batch as the provider reports it.

    `results` names what can be downloaded. `failure` is why the whole batch was rejected, at no
    charge. `seconds` is how long it took.
    """

    id: str
    ended: bool
    cancelled: bool
    answered: int | None
    results: tuple[str, ...] = ()
    failure: Fault | None = None
    seconds: float = 0.0


class BatchApi(Protocol):
    """A client for one provider's batches. Each method tries once, or raises `Fault`.

    If a process dies while creating a batch, the provider may have it without our knowing its id.
    So a marker is stored first, by which the batch can be found in the provider's list.
    """

    most_calls: int
    most_bytes: int
    has_unique_marker: bool
    """Whether a marker identifies one batch. If not, only a batch's results show whose it is."""

    def line(self, key: str, messages: tuple[Message, ...], parameters: Json) -> Json:
        """Build one request of a batch, labelled with its cache key."""

    def prepare(self, batch: Batch, lines: Sequence[Json]) -> str:
        """Do the steps that are free and safe to repeat, and return the batch's marker."""

    def create(self, batch: Batch, lines: Sequence[Json]) -> str:
        """Start the batch, and return the provider's id for it."""

    def candidates(self, batch: Batch) -> list[RemoteBatch]:
        """List the provider's batches that could be this unconfirmed one."""

    def retrieve(self, remote: str) -> RemoteBatch:
        """Fetch the state of the batch with this id."""

    def cancel(self, remote: str) -> None:
        """Ask the provider to cancel the batch with this id."""

    def results(self, remote: RemoteBatch) -> Iterator[tuple[str, Reply | Fault]]:
        """Yield each line's key and outcome, in any order. Lines that never ran may be absent."""


def json_lines(chunks: Iterable[bytes]) -> Iterator[Json]:
    """Download JSON Lines whole, then parse each line.

    Lines are split as bytes, because the SDKs also split at Unicode separators that a reply may
    contain.
    """
    import httpx2

    with tempfile.TemporaryFile() as file:
        try:
            file.writelines(chunks)
        except httpx2.HTTPError:
            raise Fault("temporary", "the download of the results broke off") from None
        file.seek(0)
        yield from (json.loads(line) for line in file if line.strip())
