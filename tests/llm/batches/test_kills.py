"""Wherever the process dies, no call is submitted twice and none that is paid for is lost."""

import subprocess
import sys
import threading

import pytest

from core.domain import PACKAGE_DIR, EngineSpec
from core.llm.batches.anthropic import AnthropicBatches
from core.llm.batches.openai import OpenAIBatches
from core.workspace.batches import endpoint
from core.workspace.storage.batches import StoredBatches
from tests.doubles.batches import ScriptedBatch
from tests.doubles.server import Drop, Fail, Raw
from tests.llm.batches.conftest import BATCH, six_calls

ANTHROPIC = EngineSpec("anthropic:scripted")


class Killed(BaseException):
    """Nothing in the batches' code handles it, so it stores no more than `kill -9` would."""


@pytest.fixture
def killed(space, monkeypatch):
    """Start a run that dies `before` or after a method of the ledger or of the provider's API."""

    def start(engine, method, before=False):
        api = AnthropicBatches if engine == ANTHROPIC else OpenAIBatches
        owner = api if hasattr(api, method) else StoredBatches
        real = getattr(owner, method)

        def dying(*arguments, **named):
            if not before:
                real(*arguments, **named)
            raise Killed

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(owner, method, dying)
            space.run(six_calls(engine), "small", limits=BATCH)
        return space.runs.list()[0]

    return start


def paid_once(run, server):
    assert run.status == "finished", run.message
    assert len(server.desk.submitted) == len(set(server.desk.submitted)) == 5
    assert run.usage["calls"] == len(server.requests) == 6


@pytest.mark.parametrize(
    "point", ["add", "prepare", "before create", "create", "retrieve", "answer", "before end"]
)
def test_a_kill_at_any_point_submits_nothing_twice(space, server, sdk, killed, point):
    run = killed(sdk, point.split()[-1], before=point.startswith("before"))
    assert (run.status, run.resumable) == ("waiting", True)
    paid_once(space.resume(run.id), server)


def test_kill_9_as_the_provider_accepts_the_batch(space, server, desk, cli, home):
    accepted = threading.Event()

    def hang(step):
        if step == "create":
            accepted.set()
            server.closing.wait()

    desk.after = hang
    command = "evaluate --dataset small --methods none --tasks ranking --users 2 --runs 3"
    words = [*command.split(), "--engine", ANTHROPIC.name, "--batch", "--yes"]
    with subprocess.Popen([sys.executable, "-m", "core.cli", *words], cwd=PACKAGE_DIR) as process:
        accepted.wait(120)
        process.kill()
    [listed] = cli("runs", "list")[1]["runs"]
    assert (listed["status"], listed["waiting"]["calls"]) == ("waiting", 5)
    assert cli("runs", "resume", listed["id"], "--yes")[0] == 0
    paid_once(space.runs.get(listed["id"]), server)
    assert b"test-key" not in b"".join(p.read_bytes() for p in home.rglob("*") if p.is_file())


@pytest.mark.parametrize(
    ("when", "step", "fault"),
    [
        ("after", "create", Drop()),
        ("before", "create", Fail(500)),
        ("before", "create", Fail(429)),
        ("before", "results", Raw('{"custom_id": "cut sh')),
    ],
)
def test_a_lost_reply_submits_nothing_twice(space, server, desk, sdk, when, step, fault):
    faults = {step: fault}
    setattr(desk, when, lambda step: faults.pop(step, None))
    paid_once(space.run(six_calls(sdk), "small", limits=BATCH), server)
    assert not faults


def test_a_batch_that_is_slow_to_be_listed_is_waited_for(
    space, server, desk, openai, killed, monkeypatch
):
    run = killed(openai, "create")
    monkeypatch.setattr(endpoint, "LISTING_SECONDS", 60)
    empty = [Raw('{"data": []}')] * 3
    desk.before = lambda step: step == "list" and empty and empty.pop()
    paid_once(space.resume(run.id), server)


def a_strangers_batch(desk):
    lines = {f"theirs-{n}": {} for n in range(5)}
    desk.batches.append(ScriptedBatch("batch_theirs", True, lines, {}))
    return desk.batches[-1]


@pytest.mark.parametrize("before", [True, False])
def test_a_strangers_batch_of_the_same_size_is_told_apart(space, server, desk, killed, before):
    run = killed(ANTHROPIC, "create", before)
    a_strangers_batch(desk).ending, desk.page = "expired", 1
    run = space.resume(run.id)
    desk.batches = [batch for batch in desk.batches if batch.id != "batch_theirs"]
    paid_once(run, server)


def test_a_batch_that_may_be_a_strangers_is_never_cancelled(space, desk, killed, cli):
    run = killed(ANTHROPIC, "create", before=True)
    theirs, desk.held = a_strangers_batch(desk), True
    code, _, err = cli("runs", "cancel", run.id)
    assert (code, theirs.ending) == (2, "")
    assert "whether batch_theirs is this run's, so it was not cancelled" in err


def test_with_another_key_it_says_that_it_cannot_tell(space, desk, openai, killed, cli):
    run = killed(openai, "create")
    desk.batches.clear()  # another account's list
    run = space.resume(run.id, keys={"OPENAI_API_KEY": "another-key"})
    assert (run.status, desk.batches) == ("waiting", [])
    assert "can't be told" in run.message
    assert "another key" in run.message

    assert cli("runs", "cancel", run.id, "--abandon")[0] == 0
    run = space.runs.get(run.id)
    assert (run.status, run.usage["abandoned"]) == ("cancelled", 5)
    assert space.resume(run.id).status == "finished"


def test_repeating_the_command_waits_for_the_first_runs_batch(space, server, desk, openai, killed):
    first = killed(openai, "create")
    second = space.run(six_calls(openai), "small", limits=BATCH)
    assert (second.status, second.usage["calls"]) == ("finished", 0)
    paid_once(space.resume(first.id), server)
