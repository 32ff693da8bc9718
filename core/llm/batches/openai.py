"""The client for OpenAI's Batch API, which takes a file of requests and returns files."""

import json
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Final

import openai
from openai.types import Batch as SdkBatch

from ...domain import Json
from ..calls import Message
from ..providers.faults import Fault, faults_of, status_fault
from ..providers.openai import read_reply, turns
from ..providers.protocol import Reply
from .protocol import CLOCK_SLACK, RemoteBatch, json_lines
from .records import Batch

_ROUTE: Final = "/v1/chat/completions"
_ENDED = ("completed", "failed", "expired", "cancelled")


class OpenAIBatches:
    """The `BatchApi` for OpenAI. A batch's marker is the id of its uploaded file."""

    most_calls = 50_000
    most_bytes = 195_000_000
    has_unique_marker = True

    def __init__(self, sdk: openai.OpenAI) -> None:
        self._sdk = sdk

    def line(self, key: str, messages: tuple[Message, ...], parameters: Json) -> Json:
        body = parameters | {"messages": turns(messages)}
        return {"custom_id": key, "method": "POST", "url": _ROUTE, "body": body}

    def prepare(self, batch: Batch, lines: Sequence[Json]) -> str:
        content = b"".join(json.dumps(line).encode() + b"\n" for line in lines)
        with faults_of(openai):
            file = (f"traitscope-{batch.id}.jsonl", content)
            return self._sdk.files.create(file=file, purpose="batch").id

    def create(self, batch: Batch, lines: Sequence[Json]) -> str:
        with faults_of(openai):
            return self._sdk.batches.create(
                input_file_id=batch.marker,
                endpoint=_ROUTE,
                completion_window="24h",
                metadata={"traitscope_run": batch.run},
            ).id

    def candidates(self, batch: Batch) -> list[RemoteBatch]:
        with faults_of(openai):
            listed = self._sdk.batches.list(limit=100)
            recent = takewhile(lambda one: one.created_at > batch.sent - CLOCK_SLACK, listed)
            return [_remote(one) for one in recent if one.input_file_id == batch.marker]

    def retrieve(self, remote: str) -> RemoteBatch:
        with faults_of(openai):
            return _remote(self._sdk.batches.retrieve(remote))

    def cancel(self, remote: str) -> None:
        with faults_of(openai):
            self._sdk.batches.cancel(remote)

    def results(self, remote: RemoteBatch) -> Iterator[tuple[str, Reply | Fault]]:
        for file in remote.results:
            with faults_of(openai), self._sdk.files.with_streaming_response.content(file) as body:
                for line in json_lines(body.iter_bytes()):
                    yield line["custom_id"], _outcome(line)


def _remote(batch: SdkBatch) -> RemoteBatch:
    counts = batch.request_counts
    failure = None
    if batch.status == "failed":
        errors = (batch.errors and batch.errors.data) or []
        failure = status_fault(400, errors[0].to_dict() if errors else "the batch failed", {})
    end = batch.completed_at or batch.expired_at or batch.cancelled_at or batch.created_at
    return RemoteBatch(
        id=batch.id,
        ended=batch.status in _ENDED,
        cancelled=batch.status in ("cancelling", "cancelled"),
        answered=counts.completed if counts else 0,
        results=tuple(filter(None, (batch.output_file_id, batch.error_file_id))),
        failure=failure,
        seconds=end - batch.created_at,
    )


def _outcome(line: Json) -> Reply | Fault:
    response = line.get("response") or {}
    if not response.get("status_code"):  # it is 0 for a line that never reached the model
        return Fault("temporary", (line.get("error") or {}).get("message") or "it had no reply")
    if response["status_code"] != 200:
        return status_fault(response["status_code"], response.get("body"), {})
    try:
        return read_reply(response["body"])
    except Fault as fault:
        return fault
