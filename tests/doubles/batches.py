"""The scripted server's batch APIs: OpenAI's files and batches, and Anthropic's message batches."""

import json
import re
import time
from dataclasses import dataclass, field
from email import message_from_bytes
from urllib.parse import parse_qs, urlsplit

_STEPS = {
    ("POST", "/v1/files"): "upload",
    ("POST", "/v1/batches"): "create",
    ("GET", "/v1/batches"): "list",
    ("GET", "/v1/batches/(.+)/results"): "results",
    ("GET", "/v1/files/(.+)/content"): "results",
    ("POST", "/v1/batches/(.+)/cancel"): "cancel",
    ("GET", "/v1/batches/(.+)"): "retrieve",
}
_ERROR_TYPES = {400: "invalid_request_error", 402: "billing_error", 404: "not_found_error"}


class Expire:
    """As a line's action: it is not reached within the 24 hours."""


@dataclass
class ScriptedBatch:
    """`lines` has each request's body by its id, and `outcomes` a status and a body, or None."""

    id: str
    anthropic: bool
    lines: dict
    headers: dict
    file: str = ""
    created: float = field(default_factory=time.time)
    outcomes: dict = field(default_factory=dict)
    ending: str = ""
    error: dict | None = None


class BatchDesk:
    """Lines take their actions from the server's script and rule, as ordinary requests do.

    A batch ends when it is first asked about, unless `held`: then `work` moves it on.
    `before(step)` and `after(step)` may return an action to take in place of a step, or of its
    reply. `queue` is the most lines that OpenAI's queue takes, and `page` the length of a list.
    """

    def __init__(self, answer, origin):
        self._answer = answer
        self.batches, self.files, self.steps = [], {}, []
        self.held, self.queue, self.page = False, None, 100
        self.before = self.after = lambda step: None
        self.results_origin = origin

    @property
    def submitted(self):
        """The id of every line that was accepted, as often as it was."""
        return [key for batch in self.batches if not batch.error for key in batch.lines]

    def work(self, batch, lines=None):
        """Answer so many more lines; by default all, which ends the batch."""
        for key in [key for key in batch.lines if key not in batch.outcomes][:lines]:
            batch.outcomes[key] = self._answer(batch, batch.lines[key])
        if lines is None:
            batch.ending = "expired" if None in batch.outcomes.values() else "completed"

    def route(self, method, path):
        """The step that a request asks for and the id that it names, or None."""
        path = urlsplit(path).path.replace("/v1/messages/batches", "/v1/batches")
        for (verb, pattern), step in _STEPS.items():
            if verb == method and (match := re.fullmatch(pattern, path)):
                return step, next(iter(match.groups()), "")
        return None

    def do(self, step, name, path, headers, data):
        """The status and the body of the reply."""
        self.steps.append(step)
        anthropic = path.startswith("/v1/messages")
        if step == "upload":
            return 200, self._upload(headers["content-type"], data)
        if step == "create":
            return 200, self._shown(self._create(anthropic, headers, json.loads(data)))
        if step == "list":
            return 200, self._list(anthropic, parse_qs(urlsplit(path).query))
        batch = next((b for b in self.batches if b.id == name.partition(".")[0]), None)
        if batch is None:
            return 404, {"error": {"type": "not_found_error", "message": "No such batch"}}
        if step == "results":
            return 200, self._results(batch, errors=name.endswith(".errors"))
        if step == "cancel":
            batch.ending = batch.ending or "cancelled"
        return 200, self._shown(self._advanced(batch))

    def _advanced(self, batch):
        if not (batch.ending or self.held):
            self.work(batch)
        return batch

    def _upload(self, kind, data):
        form = message_from_bytes(f"content-type: {kind}\r\n\r\n".encode() + data)
        parts = {p.get_param("name", header="content-disposition"): p for p in form.get_payload()}
        assert parts["purpose"].get_payload() == "batch"
        name = f"file-{len(self.files)}"
        self.files[name] = parts["file"].get_payload(decode=True)
        return {"id": name, "object": "file", "purpose": "batch"}

    def _create(self, anthropic, headers, asked):
        if anthropic:
            listed, file = [(r["custom_id"], r["params"]) for r in asked["requests"]], ""
        else:
            file = asked["input_file_id"]
            lines = [json.loads(line) for line in self.files[file].splitlines()]
            assert {(r["method"], r["url"]) for r in lines} == {("POST", asked["endpoint"])}
            assert len({line["body"]["model"] for line in lines}) == 1
            listed = [(line["custom_id"], line["body"]) for line in lines]
        assert len(dict(listed)) == len(listed)
        batch = ScriptedBatch(f"batch_{len(self.batches)}", anthropic, dict(listed), headers, file)
        queued = sum(len(b.lines) for b in self.batches if not b.ending) + len(listed)
        if self.queue is not None and queued > self.queue:
            batch.ending = "failed"
            batch.error = {"code": "token_limit_exceeded", "message": "Enqueued token limit"}
        self.batches.append(batch)
        return batch

    def _list(self, anthropic, query):
        batches = [batch for batch in reversed(self.batches) if batch.anthropic == anthropic]
        if after := query.get("after") or query.get("after_id"):
            batches = batches[[batch.id for batch in batches].index(after[0]) + 1 :]
        page = batches[: min(self.page, int(query.get("limit", [20])[0]))]
        return {
            "data": [self._shown(self._advanced(batch)) for batch in page],
            "has_more": len(page) < len(batches),
            "last_id": page[-1].id if page else None,
        }

    def _shown(self, batch):
        good = sum(bool(outcome) and outcome[0] == 200 for outcome in batch.outcomes.values())
        total, ended = len(batch.lines), bool(batch.ending)
        if not batch.anthropic:
            return {
                "id": batch.id,
                "status": batch.ending or "in_progress",
                "input_file_id": batch.file,
                "created_at": int(batch.created),
                "request_counts": {"total": total, "completed": good, "failed": 0},
                "output_file_id": f"{batch.id}.replies" if ended and good else None,
                "error_file_id": f"{batch.id}.errors" if ended and good < total else None,
                "errors": batch.error and {"data": [batch.error]},
            }
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(batch.created))
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        counts |= {"succeeded": good, "errored": total - good} if ended else {"processing": total}
        results = f"{self.results_origin}/v1/messages/batches/{batch.id}/results"
        return {
            "id": batch.id,
            "processing_status": "ended" if ended else "in_progress",
            "created_at": stamp,
            "cancel_initiated_at": stamp if batch.ending == "cancelled" else None,
            "request_counts": counts,
            "results_url": results if ended else None,
        }

    def _results(self, batch, errors):
        lines = []
        for key in sorted(batch.lines):  # not the order in which they came
            status, body = batch.outcomes.get(key) or (None, None)
            if batch.anthropic:
                lines.append({"custom_id": key, "result": _result(batch, status, body)})
            elif errors == (status != 200):
                response, error = {"status_code": status, "body": body}, None
                if status is None:
                    response, error = None, {"code": "batch_expired", "message": "It never ran"}
                lines.append({"custom_id": key, "response": response, "error": error})
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def _result(batch, status, body):
    if status is None:
        return {"type": "canceled" if batch.ending == "cancelled" else "expired"}
    if status == 200:
        return {"type": "succeeded", "message": body}
    error = body["error"] | {"type": _ERROR_TYPES.get(status, "api_error")}
    return {"type": "errored", "error": {"type": "error", "error": error}}
