"""A scripted model server on loopback that speaks both OpenAI's protocol and Anthropic's.

    python -m tests.doubles.server --port 8099 [--latency 0.5] [--noise 0.2]
    traitscope evaluate --engine compatible:scripted --base-url http://127.0.0.1:8099/v1

In a test: `with ScriptedServer() as server`, then `server.spec()`. Its answers are valid unless
`server.script` or `server.rule` says otherwise.
"""

import argparse
import json
import random
import threading
import time
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.doubles.answers import answer, purpose_of
from tests.doubles.batches import BatchDesk, Expire

MODELS = ("scripted", "scripted-large")
_SPELLED_OUT = "follows this JSON schema:\n"


@dataclass
class Say:
    """A reply. `text` is a string, or a function from the valid answer to a string or to JSON."""

    text: object = None
    stop: str = "end"
    delay: float = 0.0
    usage: bool = True
    reshape: object = None  # changes the finished body in place, to answer as some provider does


@dataclass
class Fail:
    status: int
    message: str = "scripted failure"
    code: str = ""
    headers: dict = field(default_factory=dict)

    @property
    def body(self):
        error = {"type": self.code or "error", "code": self.code, "message": self.message}
        return {"type": "error", "error": error}


@dataclass
class Raw:
    """A body that is sent as it is."""

    body: str
    status: int = 200
    headers: dict = field(default_factory=dict)


class Drop:
    """Closes the connection without a reply."""


@dataclass
class Seen:
    """One request for a completion."""

    path: str
    headers: dict
    body: dict
    time: float
    batched: bool = False

    @property
    def key(self):
        return self.headers.get("x-api-key") or self.headers.get("authorization", "")[7:]

    @property
    def system(self):
        if "system" in self.body:
            return self.body["system"][0]["text"]
        return "".join(m["content"] for m in self.body["messages"] if m["role"] == "system")

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema(self):
        named = self.body.get("response_format", {}).get("json_schema")
        if enforced := named or self.body.get("output_config", {}).get("format"):
            return enforced["schema"]
        return (
            json.loads(self.user.rpartition(_SPELLED_OUT)[2]) if _SPELLED_OUT in self.user else {}
        )

    @property
    def purpose(self):
        return purpose_of(self.schema)


class ScriptedServer(ThreadingHTTPServer):
    """Each request takes the next action in `script`; after those, whatever `rule(seen)` returns.

    No action means a valid answer. With `key`, any other key is refused. `requests` records every
    request for a completion, and `peak` the most that were open at once. `desk` has the batches.
    """

    daemon_threads = True
    request_queue_size = 512

    def __init__(self, port=0, latency=0.0, noise=0.0, key=None):
        super().__init__(("127.0.0.1", port), _Handler)
        self.latency, self.noise, self.key = latency, noise, key
        self.script, self.rule = deque(), None
        self.ending = {}  # what the list says about the end of the second model
        self.requests, self.open, self.peak = [], 0, 0
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/v1"
        self.closing = threading.Event()
        self.lock = threading.Lock()
        self._asked = Counter()
        self.desk = BatchDesk(self._answer_line, self.origin)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def spec(self, model="scripted", max_tokens=None):
        from core.domain import EngineSpec

        return EngineSpec(f"compatible:{model}", self.url, max_tokens)

    def environment(self, key="test-key"):
        """The variables that point `openai:` and `anthropic:` engines at this server."""
        return {
            "OPENAI_BASE_URL": self.url,
            "ANTHROPIC_BASE_URL": self.origin,
            "OPENAI_API_KEY": key,
            "ANTHROPIC_API_KEY": key,
        }

    def action_for(self, seen):
        with self.lock:
            self.requests.append(seen)
            scripted = self.script.popleft() if self.script else None
        return scripted or (self.rule and self.rule(seen)) or Say()

    def text_for(self, seen, say):
        if isinstance(say.text, str):
            return say.text
        with self.lock:
            self._asked[hash(seen.user)] += bool(self.noise)
            rng = random.Random(f"{seen.user}{self._asked[hash(seen.user)]}")
        valid = answer(seen.schema, seen.user, rng, self.noise) if seen.schema else {"ok": True}
        said = say.text(valid) if say.text else valid
        return said if isinstance(said, str) else json.dumps(said)

    def reply_to(self, seen, say):
        wrap = _message if seen.path == "/v1/messages" else _completion
        wrapped = wrap(seen, self.text_for(seen, say), say)
        if say.reshape:
            say.reshape(wrapped)
        return wrapped

    def _answer_line(self, batch, body):
        path = "/v1/messages" if batch.anthropic else "/v1/chat/completions"
        seen = Seen(path, batch.headers, body, time.monotonic(), batched=True)
        action = self.action_for(seen)
        if isinstance(action, Expire):
            return None
        if isinstance(action, Fail):
            return action.status, action.body
        return 200, self.reply_to(seen, action)

    def handle_error(self, request, client_address):
        """Clients that hang up are part of the tests."""
        with suppress(ConnectionError):
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def log_message(self, *_):
        pass

    def do_GET(self):
        if route := self.server.desk.route("GET", self.path):
            self._batch_step(*route, b"")
        elif self.path.partition("?")[0] != "/v1/models":
            self._fail(Fail(404, "no such route"))
        elif self._admitted():
            listed = [{"id": name, "object": "model", "type": "model"} for name in MODELS]
            listed[1] |= self.server.ending
            self._send(200, json.dumps({"object": "list", "data": listed, "has_more": False}))

    def do_POST(self):
        server, started = self.server, time.monotonic()
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        if route := server.desk.route("POST", self.path):
            return self._batch_step(*route, data)
        if not self.path.endswith(("/v1/chat/completions", "/v1/messages")):
            return self._fail(Fail(404, "no such route"))
        seen = Seen(self.path, self._lowercase_headers(), json.loads(data), started)
        action = server.action_for(seen)
        if not self._admitted() or self._went_wrong(action):
            return None
        with server.lock:
            server.open += 1
            server.peak = max(server.peak, server.open)
        reply = json.dumps(server.reply_to(seen, action))
        server.closing.wait(started + server.latency + action.delay - time.monotonic())
        with server.lock:
            server.open -= 1
        return self._send(200, reply)

    def _batch_step(self, step, name, data):
        desk = self.server.desk
        if self._admitted() and not self._went_wrong(desk.before(step)):
            status, body = desk.do(step, name, self.path, self._lowercase_headers(), data)
            if not self._went_wrong(desk.after(step)):
                self._send(status, body if isinstance(body, str) else json.dumps(body))

    def _went_wrong(self, action):
        if isinstance(action, Fail):
            self._fail(action)
        elif isinstance(action, Raw):
            self._send(action.status, action.body, action.headers)
        elif isinstance(action, Drop):
            self.close_connection = True
        return isinstance(action, Fail | Raw | Drop)

    def _lowercase_headers(self):
        return {name.lower(): value for name, value in self.headers.items()}

    def _admitted(self):
        given = self.headers.get("x-api-key") or self.headers.get("authorization", "")[7:]
        if self.server.key in (None, given):
            return True
        self._fail(Fail(401, f"Incorrect API key provided: {given}", "invalid_api_key"))
        return False

    def _fail(self, fail):
        self._send(fail.status, json.dumps(fail.body), fail.headers)

    def _send(self, status, text, headers=None):
        data = text.encode()
        self.send_response(status)
        fixed = {"content-type": "application/json", "content-length": len(data)}
        for name, value in (fixed | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


def _counts(seen, text):
    return len(seen.system + seen.user + json.dumps(seen.schema)) // 4, len(text) // 4


def _completion(seen, text, say):
    message = {"role": "assistant", "content": text}
    if say.stop == "refusal":
        message = {"role": "assistant", "content": None, "refusal": text}
    finish = "stop" if say.stop in ("end", "refusal") else say.stop
    usage = dict(zip(("prompt_tokens", "completion_tokens"), _counts(seen, text), strict=True))
    return {
        "id": "scripted",
        "object": "chat.completion",
        "model": seen.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": usage if say.usage else None,
    }


def _message(seen, text, say):
    thinking = {"type": "thinking", "thinking": '{"not": "the answer"}', "signature": ""}
    usage = dict(zip(("input_tokens", "output_tokens"), _counts(seen, text), strict=True))
    return {
        "id": "scripted",
        "type": "message",
        "role": "assistant",
        "model": seen.body["model"],
        "content": [thinking, {"type": "text", "text": text}],
        "stop_reason": {"end": "end_turn", "length": "max_tokens"}.get(say.stop, say.stop),
        "usage": usage if say.usage else None,
    }


def main():
    parser = argparse.ArgumentParser(description="A scripted model server on loopback.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0.0, help="seconds for each reply")
    parser.add_argument("--noise", type=float, default=0.2, help="how far repeats differ")
    parser.add_argument("--key", help="refuse any other key")
    with ScriptedServer(**vars(parser.parse_args())) as server, suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        server.closing.wait()


if __name__ == "__main__":
    main()
