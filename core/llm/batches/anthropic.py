"""The client for Anthropic's Message Batches API."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import takewhile
from typing import Any

import anthropic
import httpx2
from anthropic.types import Message as SdkMessage
from anthropic.types.messages import MessageBatch

from ...domain import Json
from ..calls import Message
from ..providers.anthropic import conversation, read_reply
from ..providers.faults import Fault, faults_of, status_fault
from ..providers.protocol import Reply
from .protocol import CLOCK_SLACK, RemoteBatch, json_lines
from .records import Batch

# An error within a batch has only a type. These are the HTTP statuses that go with each.
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}


class AnthropicBatches:
    """The `BatchApi` for Anthropic.

    A batch can't be labelled, so its marker is the id of the latest batch that existed before it.
    """

    most_calls = 100_000
    most_bytes = 250_000_000
    has_unique_marker = False

    def __init__(self, sdk: anthropic.Anthropic) -> None:
        self._sdk = sdk
        self._batches = sdk.messages.batches

    def line(self, key: str, messages: tuple[Message, ...], parameters: Json) -> Json:
        return {"custom_id": key, "params": parameters | conversation(messages)}

    def prepare(self, batch: Batch, lines: Sequence[Json]) -> str:
        with faults_of(anthropic):
            return next((latest.id for latest in self._batches.list(limit=1).data), "")

    def create(self, batch: Batch, lines: Sequence[Any]) -> str:
        with faults_of(anthropic):
            return self._batches.create(requests=lines).id

    def candidates(self, batch: Batch) -> list[RemoteBatch]:
        def is_later(one: MessageBatch) -> bool:
            return one.id != batch.marker and one.created_at.timestamp() > batch.sent - CLOCK_SLACK

        with faults_of(anthropic):
            later = takewhile(is_later, self._batches.list(limit=100))
            return [self._remote(one) for one in later if _size(one) == batch.calls]

    def retrieve(self, remote: str) -> RemoteBatch:
        with faults_of(anthropic):
            return self._remote(self._batches.retrieve(remote))

    def cancel(self, remote: str) -> None:
        with faults_of(anthropic):
            self._batches.cancel(remote)

    def results(self, remote: RemoteBatch) -> Iterator[tuple[str, Reply | Fault]]:
        [address] = remote.results
        with (
            faults_of(anthropic),
            closing(self._sdk.get(address, cast_to=httpx2.Response, stream=True)) as body,
        ):
            for line in json_lines(body.iter_bytes()):
                yield line["custom_id"], _outcome(line["result"])

    def _remote(self, batch: MessageBatch) -> RemoteBatch:
        # The SDK's own `results` would take the key to any address that the reply names.
        address = batch.results_url or ""
        if not address.startswith(f"{str(self._sdk.base_url).rstrip('/')}/"):
            address = f"/v1/messages/batches/{batch.id}/results"
        return RemoteBatch(
            id=batch.id,
            ended=batch.processing_status == "ended",
            cancelled=batch.cancel_initiated_at is not None,
            answered=batch.request_counts.succeeded or None,
            results=(address,),
            seconds=((batch.ended_at or batch.created_at) - batch.created_at).total_seconds(),
        )


def _size(batch: MessageBatch) -> int:
    counts = batch.request_counts
    return counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired


def _outcome(result: Json) -> Reply | Fault:
    if result["type"] == "errored":
        error = result["error"].get("error") or result["error"]
        return status_fault(_STATUSES.get(error.get("type"), 500), error, {})
    if result["type"] != "succeeded":
        return Fault("temporary", f"its batch was {result['type']} first")
    try:
        return read_reply(SdkMessage.construct(**result["message"]))
    except Fault as fault:
        return fault
