"""OpenAI's full queue and its lines without a status, through the command line."""

import pytest

from core.llm.providers.endpoint import Endpoint
from tests.doubles.server import Fail, Say

EVALUATE = "evaluate --dataset small --methods none --tasks ranking --engine openai:scripted"


@pytest.fixture
def batched(cli, space, server):
    """Runs an evaluation of so many calls: one ordinary, and the rest in batches."""
    return lambda calls: cli(*EVALUATE.split(), "--users", calls, "--runs", 1, "--batch", "--yes")


@pytest.fixture
def waits(monkeypatch):
    noted = []
    monkeypatch.setattr(Endpoint, "pause", lambda self, seconds: noted.append(seconds))
    return noted


def refuse_first(desk, count):
    """Fill the queue with other work until so many batches have been refused."""

    def before(step):
        desk.queue = 0 if len(desk.batches) < count else None

    desk.before = before


def accepted(desk):
    return [len(batch.lines) for batch in desk.batches if not batch.error]


def test_a_full_queue_is_waited_for_before_the_batch_is_made_smaller(batched, desk, waits):
    refuse_first(desk, 1)
    assert batched(21)[0] == 0
    assert (waits, accepted(desk)) == ([60], [20])


def test_batches_grow_again_once_the_queue_has_room(batched, desk, waits):
    refuse_first(desk, 5)
    assert batched(29)[0] == 0
    assert (waits, accepted(desk)) == ([60, 120, 240], [7, 14, 7])


def test_a_queue_that_stays_full_stops_the_run_resumably(batched, cli, desk, waits):
    desk.queue = 0
    code, run, _ = batched(3)
    assert (code, run["status"], waits) == (1, "stopped", [60, 120])
    assert "no room for another batch" in run["message"]
    desk.queue = None
    assert cli("runs", "resume", run["id"], "--yes")[0] == 0


def test_a_batch_that_is_too_large_is_halved_without_a_wait(batched, desk, waits):
    refusals = [Fail(413, "Too many bytes")]
    desk.before = lambda step: step == "upload" and refusals and refusals.pop()
    assert batched(5)[0] == 0
    assert (waits, accepted(desk)) == ([], [2, 2])


def test_a_line_with_status_0_is_asked_again(batched, server, desk):
    server.script.extend([Say(), Fail(0)])
    code, run, _ = batched(4)
    assert (code, run["usage"]["calls"], accepted(desk)) == (0, 4, [3, 1])
