"""Whole runs on a model, through the command line."""

import subprocess
import sys
import threading
from collections import Counter

import pytest

from core.domain import PACKAGE_DIR
from core.llm import Price, save_prices
from core.workspace import Workspace
from tests.doubles.server import Fail, Say


def row(document, method):
    return next(r for r in document["results"] if (r["method"], r["metric"]) == (method, "ndcg@5"))


def test_nothing_is_paid_for_without_consent(cli, command, server):
    code, document, _ = cli(*command, "--dry-run")
    assert (code, document["estimate"]["cost_high"]) == (0, None)
    code, _, err = cli(*command)
    assert code == 2
    assert "Cost unknown" in err
    assert "--yes" in err
    assert server.requests == []


def test_the_estimate_holds_and_an_identical_rerun_is_free(cli, command, server, workspace):
    save_prices(workspace.prices, [Price("compatible:scripted", 1, 2)])
    estimate = cli(*command, "--dry-run")[1]["estimate"]
    code, first, _ = cli(*command, "--yes")
    assert code == 0
    assert (first["usage"]["calls"], first["usage"]["cached"]) == (len(server.requests), 0)
    assert estimate["calls"] == pytest.approx(len(server.requests), rel=0.15)
    assert 0.5 * estimate["cost_low"] < first["usage"]["cost"] < estimate["cost_high"]
    assert row(first, "apg")["engine"] == "compatible:scripted"

    server.requests.clear()
    _, again, _ = cli(*command, "--yes")
    assert (server.requests, again["usage"]["calls"], again["usage"]["cost"]) == ([], 0, 0)
    assert again["results"] == first["results"]


@pytest.mark.parametrize("cap", [("--max-calls", 10), ("--max-cost", 0.04)])
def test_a_cap_stops_the_run_and_resuming_repeats_nothing(cli, command, server, workspace, cap):
    save_prices(workspace.prices, [Price("compatible:scripted", 1, 2)])
    code, stopped, err = cli(*command, "--yes", "--concurrency", 32, *cap)
    assert (code, stopped["status"]) == (1, "stopped")
    assert 0 < stopped["usage"][cap[0].removeprefix("--max-")] <= cap[1]
    assert stopped["usage"]["calls"] == len(server.requests)
    assert f"runs resume {stopped['id']}" in err
    code, resumed, _ = cli("runs", "resume", stopped["id"], "--yes", cap[0], 100)
    assert (code, resumed["usage"]["calls"]) == (0, len(server.requests))


def test_a_cost_cap_without_a_price_is_refused(cli, command, server):
    code, _, err = cli(*command, "--yes", "--max-cost", 1)
    assert code == 2
    assert "--max-cost needs a price" in err
    assert server.requests == []


def test_after_kill_9_only_the_calls_in_flight_are_repeated(cli, command, server, workspace):
    hanging, stuck = [], threading.Event()

    def hang_amid_probes(seen):
        if len(server.requests) <= 26 or seen.purpose != "decide":
            return None
        hanging.append(seen)
        if len(hanging) == 4:
            stuck.set()
        return Say(delay=600)

    server.rule = hang_amid_probes
    words = [sys.executable, "-m", "core.cli", *command, "--yes", "--concurrency", "4"]
    with subprocess.Popen(words, cwd=PACKAGE_DIR, stderr=subprocess.DEVNULL) as process:
        stuck.wait(120)
        process.kill()
    server.rule = None
    [run] = workspace.runs.list()
    assert (run.status, len(hanging)) == ("interrupted", 4)

    code, resumed, _ = cli("runs", "resume", run.id, "--yes")
    assert code == 0
    assert resumed["usage"]["calls"] == len(server.requests) - 4
    assert sum(seen.purpose == "extract" for seen in server.requests) == 9
    assert row(resumed, "apg")["users"] == 3


def test_invalid_replies_are_shown_per_method_and_scored_worst(cli, command, server):
    server.rule = lambda seen: "Nothing is known" in seen.user and Say("I'd rather not.")
    code, document, _ = cli(*command, "--yes")
    assert code == 0
    assert (row(document, "none")["invalid"], row(document, "none")["mean"]) == (6, 0)
    assert row(document, "apg")["invalid"] == 0


def test_one_users_failure_does_not_end_the_run(cli, command, server):
    def fail_first_user(seen):
        return seen.user == server.requests[0].user and Fail(400, "Prompt flagged")

    server.rule = fail_first_user
    code, document, _ = cli(*command, "--yes")
    assert (code, row(document, "apg")["users"]) == (1, 2)
    assert ["Prompt flagged" in reason for reason in document["failures"].values()] == [True]
    server.rule = None
    assert row(cli("runs", "resume", document["id"], "--yes")[1], "apg")["users"] == 3


def test_one_engine_profiles_and_another_decides(cli, command, server):
    assert cli(*command, "--yes", "--profile-engine", "anthropic:builder")[0] == 0
    decisions = Counter(s.body["model"] for s in server.requests if s.purpose == "decide")
    assert decisions["scripted"] == 3 * 2 * 2
    assert {s.body["model"] for s in server.requests if s.purpose != "decide"} == {"builder"}


def test_a_bad_key_stops_at_once_and_no_key_is_stored(cli, command, server, home, monkeypatch):
    monkeypatch.setenv("COMPATIBLE_BASE_URL", server.url)
    monkeypatch.setenv("COMPATIBLE_API_KEY", "hush-wrong")
    server.key = "hush-right"
    code, stopped, err = cli(*command, "--yes", "--concurrency", 2)
    assert code == 1
    assert len(server.requests) <= 2
    assert "Set COMPATIBLE_API_KEY" in err
    monkeypatch.setenv("COMPATIBLE_API_KEY", "hush-right")
    assert cli("runs", "resume", stopped["id"], "--yes")[0] == 0
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    tables = ("profiles", "policies", "units")
    packed = [Workspace(home).db.bodies(f"SELECT body FROM {table}") for table in tables]
    assert b"hush-" not in stored + f"{stopped}{err}{packed}".encode()
