"""What a run may spend, and that each call is paid for and counted once."""

import json
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from core.domain import PACKAGE_DIR, LimitReached, Workload
from core.llm import Limits, Price, estimate, save_prices
from core.workspace.storage.database import Store
from tests.doubles.server import Say

WORDY = Say(reshape=lambda body: body["usage"].update(total_tokens=20_000))


@pytest.fixture
def priced(workspace):
    save_prices(workspace.prices, [Price("compatible:scripted", 1, 2, reasons=False)])


@pytest.fixture
def launch():
    """Starts a command in a process of its own."""
    with ExitStack() as stack:

        def start(*words):
            line = [sys.executable, "-m", "core.cli", *map(str, words), "--yes", "--json"]
            process = subprocess.Popen(line, cwd=PACKAGE_DIR, stdout=subprocess.PIPE)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def test_a_cap_counts_every_attempt_until_it_is_raised_or_lifted(cli, command, server, workspace):
    run_id = cli(*command, "--yes", "--max-calls", 4)[1]["id"]
    for verb in ("resume", "retry"):
        code, _, err = cli("runs", verb, run_id, "--yes")
        assert (code, len(server.requests)) == (1, 4)
        assert "--no-cap" in err
    cli("runs", "resume", run_id, "--yes", "--max-calls", 7)
    cli("runs", "resume", run_id, "--yes")
    assert len(server.requests) == 7
    assert workspace.resume(run_id, limits=Limits(no_cap=True)).status == "finished"


def test_a_cost_cap_outlasts_a_resume_with_another_cap(cli, command, priced):
    run_id = cli(*command, "--yes", "--max-cost", 0.02)[1]["id"]
    for _ in range(3):
        code, run, _ = cli("runs", "resume", run_id, "--yes", "--max-calls", 500)
    assert code == 1
    assert 0 < run["usage"]["cost"] <= 0.02


def test_a_runs_own_calls_are_not_counted_as_cached(cli, command, server):
    run_id = cli(*command, "--yes", "--max-calls", 5)[1]["id"]
    code, run, _ = cli("runs", "resume", run_id, "--yes", "--max-calls", 500)
    assert (code, run["usage"]["calls"], run["usage"]["cached"]) == (0, len(server.requests), 0)


def test_with_no_cap_a_run_stops_a_quarter_above_its_estimate(
    cli, command, server, priced, workspace
):
    top = cli(*command, "--dry-run")[1]["estimate"]["cost_high"]
    server.rule = lambda _: Say(reshape=lambda body: body["usage"].update(total_tokens=6000))
    code, run, err = cli(*command, "--yes")
    assert (code, run["status"]) == (1, "stopped")
    assert top < run["usage"]["cost"] <= 1.25 * top
    assert "a quarter above" in err and "--no-cap" in err
    again = cli("runs", "resume", run["id"], "--yes")[1]
    assert again["usage"]["calls"] == run["usage"]["calls"]
    assert workspace.resume(run["id"], limits=Limits(no_cap=True)).status == "finished"


def test_without_a_price_it_stops_by_tokens(cli, command, server):
    top = cli(*command, "--dry-run")[1]["estimate"]["most_tokens"]
    server.rule = lambda _: WORDY
    code, run, _ = cli(*command, "--yes", "--concurrency", 2)
    assert code == 1
    assert top < run["usage"]["input_tokens"] + run["usage"]["output_tokens"] <= 1.25 * top


def test_a_run_in_batches_stops_above_its_estimate_too(cli, command, server, workspace):
    save_prices(workspace.prices, [Price("openai:scripted", 1, 2, reasons=False)])
    batched = [*command[: command.index("--engine")], "--engine", "openai:scripted", "--batch"]
    top = cli(*batched, "--dry-run")[1]["estimate"]["cost_high"]
    server.rule = lambda _: WORDY
    code, run, _ = cli(*batched, "--yes")
    assert (code, run["status"]) == (1, "stopped")
    assert top < run["usage"]["cost"] < 1.5 * top


def test_corrections_do_not_stop_an_ordinary_run(cli, command, server, priced):
    def spoil_some(seen):
        return len(server.requests) % 6 == 0 and "could not be used" not in seen.user and Say("?")

    server.rule = spoil_some
    code, run, _ = cli(*command, "--yes", "--concurrency", 32)
    assert (code, run["warnings"]) == (0, [])


def test_a_session_stops_above_the_estimate_that_it_is_given(workspace, server, ask):
    expected = estimate([Workload(server.spec(), "test", 4, 4, 100, 100)])
    session = workspace.session(expected=expected)
    server.rule = lambda _: Say('{"colour": "red"}')
    with pytest.raises(LimitReached, match="6 calls"):
        for number in range(20):
            ask(server.spec(), session, user=f"Colour {number}?")
    assert len(server.requests) == 6


def test_a_python_method_that_asks_the_model_is_confirmed_and_stopped(
    cli, command, server, tmp_path
):
    code = "def greedy(user, window, model):\n    return [model.ask(str(n)) for n in range(99)]\n"
    (tmp_path / "mine.py").write_text(code)
    server.rule = lambda _: Say('{"text": "Likes films."}')
    words = ["evaluate", "--dataset", "small", "--users", 2, "--runs", 1, "--tasks", "ranking"]
    words += ["--methods", f"{tmp_path}/mine.py:greedy", "--base-url", server.url]
    words += ["--profile-engine", "compatible:scripted"]
    status, _, err = cli(*words)
    assert (status, server.requests) == (2, [])
    assert "can't be foreseen" in err
    assert (cli(*words, "--yes")[0], len(server.requests)) == (1, 10)


@pytest.mark.parametrize("batch", [False, True])
def test_two_identical_commands_at_once_pay_once(command, server, workspace, launch, batch):
    def once_both_run(_):
        while sum(run.active for run in workspace.runs.list()) < 2 and not both.wait(0.05):
            pass
        both.set()
        return Say(delay=0.1)

    both, server.rule = threading.Event(), once_both_run
    if batch:
        command = [*command[: command.index("--engine")], "--engine", "openai:scripted", "--batch"]
    try:
        processes = [launch(*command), launch(*command)]
        runs = [json.loads(process.communicate(timeout=120)[0]) for process in processes]
    finally:
        both.set()
    assert [run["status"] for run in runs] == ["finished", "finished"]
    assert sum(run["usage"]["calls"] for run in runs) == len(server.requests)
    assert runs[0]["results"] == runs[1]["results"]


def test_a_crashed_process_does_not_keep_another_waiting(cli, command, server, workspace, launch):
    def hang_the_first(_):
        if not asked.is_set():
            asked.set()
            return Say(delay=600)
        first.kill()  # only the second command makes further calls
        return None

    asked, server.rule = threading.Event(), hang_the_first
    first = launch(*command, "--concurrency", 1)
    assert asked.wait(120)
    code, run, _ = cli(*command, "--yes")
    assert (code, run["usage"]["calls"]) == (0, len(server.requests) - 1)


def test_replies_that_meet_a_full_disk_are_kept_and_counted(
    cli, command, server, workspace, monkeypatch
):
    full, write = threading.Event(), Store.write

    def write_unless_full(store):
        if full.is_set():
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            with store._explained():
                raise error
        return write(store)

    def fill_the_disk(_):
        if len(server.requests) == 6:
            full.set()
        return Say(delay=0.1)

    server.rule = fill_the_disk
    with monkeypatch.context() as patch:
        patch.setattr(Store, "write", write_unless_full)
        code, _, err = cli(*command, "--yes", "--concurrency", 4)
    assert code and "is full" in err
    assert 6 <= len(server.requests) <= 9
    [run] = cli("runs", "list")[1]["runs"]
    assert run["usage"]["calls"] == len(server.requests)
    server.rule = None
    deadline = time.monotonic() + 60
    while workspace.runs.is_attended(run["id"]) and time.monotonic() < deadline:
        time.sleep(0.05)
    code, resumed, _ = cli("runs", "resume", run["id"], "--yes")
    assert (code, resumed["usage"]["calls"]) == (0, len(server.requests))


def test_no_call_starts_without_room_for_its_reply(cli, command, server, monkeypatch):
    write_bytes = Path.write_bytes

    def no_room(path, data):
        if path.parent.name == "pending":
            raise OSError(28, "No space left on device")
        return write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", no_room)
    code, _, err = cli(*command, "--yes")
    assert (code, server.requests) == (1, [])
    assert "is full" in err
