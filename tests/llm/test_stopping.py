"""Paid runs that stop, and what continuing them costs."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from core.domain import PACKAGE_DIR, Forbidden
from core.experiments.audit.spec import AuditSpec
from core.experiments.evaluation.spec import EvaluationSpec
from core.llm import Limits, Price, save_prices
from core.profiles import ProfileSettings
from core.runs.wording import progress_text, usage_text
from core.workspace import Workspace
from tests.doubles.server import Say

SMALL = ProfileSettings(max_traits=2, probes=1, max_probes=1, placebo_runs=1)


@pytest.fixture
def spec(server, workspace, small):
    workspace.datasets.install(small.folder, "small")
    return EvaluationSpec(
        engines=(server.spec(),),
        methods=("apg",),
        tasks=("ranking",),
        users=3,
        runs=2,
        profile=SMALL,
    )


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@contextmanager
def cancelled_with_four_in_flight(workspace, server, spec):
    server.rule = lambda seen: Say(delay=600)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(workspace.run, spec, "small", limits=Limits(concurrency=4))
        try:
            until(lambda: server.open == 4)
            [run] = workspace.runs.list()
            workspace.runs.cancel(run.id)
            until(lambda: "finishing 4 calls" in progress_text(workspace.runs.get(run.id)))
            yield run.id, running
        finally:
            server.closing.set()


def test_cancel_waits_for_the_calls_in_flight_and_stores_them(workspace, server, spec):
    with cancelled_with_four_in_flight(workspace, server, spec) as (run_id, running):
        workspace.runs.cancel(run_id, abandon=False)  # a double click
        with pytest.raises(TimeoutError):
            running.result(1)
    assert (running.result().status, running.result().usage["calls"]) == ("cancelled", 4)
    assert workspace.resume(run_id).usage["calls"] == len(server.requests)


def test_a_second_cancel_abandons_them_as_possibly_billed(workspace, server, spec):
    with cancelled_with_four_in_flight(workspace, server, spec) as (run_id, running):
        workspace.runs.cancel(run_id)
        assert running.result(30).usage["calls"] == 0
    resumed = workspace.resume(run_id)
    assert resumed.usage["calls"] + resumed.usage["abandoned"] == len(server.requests)
    assert "plus 4 calls abandoned and possibly billed" in usage_text(resumed)


def test_ctrl_c_waits_and_a_second_one_abandons(workspace, server, command):
    server.rule = lambda seen: Say(delay=600)
    words = [sys.executable, "-m", "core.cli", *command, "--yes", "--concurrency", "4"]
    with subprocess.Popen(
        words,
        cwd=PACKAGE_DIR,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            until(lambda: server.open == 4)
            process.send_signal(signal.SIGINT)
            assert any("finishing 4 calls" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert "4 calls abandoned and possibly billed" in process.stderr.read()
            assert process.wait(30) == 1
        finally:
            process.kill()
    assert workspace.runs.list()[0].status == "cancelled"


@pytest.mark.parametrize("cap", [5, 22])
def test_the_estimate_of_the_rest_leaves_out_the_stored_calls(workspace, server, spec, cap):
    stopped = workspace.run(spec, "small", limits=Limits(max_calls=cap))
    rest = workspace.estimate_rest(stopped.id)
    assert len(server.requests) == cap
    made = workspace.resume(stopped.id, limits=Limits(no_cap=True)).usage["calls"] - cap
    assert (rest.calls, rest.most_calls) == pytest.approx((made, made), abs=2)


def test_a_run_that_passes_its_estimate_says_so(cli, command, server, workspace):
    save_prices(workspace.prices, [Price("compatible:scripted", 1, 2, reasons=False)])
    server.rule = lambda seen: Say(reshape=lambda body: body["usage"].update(total_tokens=20_000))
    _, document, err = cli(*command, "--yes", "--reasoning", "none")
    assert "past the top of its estimate" in document["warnings"][0]
    assert document["warnings"][0] in err
    assert "--reasoning none" in document["command"]
    assert {seen.body["reasoning_effort"] for seen in server.requests} == {"none"}


@pytest.mark.parametrize("verb", ["resume", "retry"])
def test_nothing_usable_stops_early_and_continuing_asks_again(cli, command, server, verb):
    server.rule = lambda seen: Say("As a poem, then.")
    code, stopped, err = cli(*command, "--yes", "--concurrency", 1, "--users", 6)
    assert (code, stopped["status"], stopped["results"]) == (1, "stopped", [])
    assert "no complete JSON object. One reply was: “As a poem, then.”" in stopped["message"]
    assert "answers were unusable" in err
    assert len(server.requests) < 24  # the extraction passes alone would take 36
    server.rule = None
    code, mended, _ = cli("runs", verb, stopped["id"], "--yes")
    assert (code, mended["unusable_answers"]) == (0, [])
    assert not any(row["invalid"] for row in mended["results"])


def test_a_run_whose_every_decision_is_unusable_names_no_winner(workspace, server, spec):
    server.rule = lambda seen: seen.purpose == "decide" and Say("No.")
    run = workspace.run(spec, "small")
    assert (run.status, run.summary) == ("stopped", {})
    assert run.message.startswith("Every answer that is scored")


def test_one_new_users_bad_replies_do_not_condemn_stored_profiles(workspace, server, spec):
    audit = AuditSpec(engine=server.spec(), users=1, profile=SMALL)
    workspace.run(audit, "small")
    server.rule = lambda seen: Say("No.")
    run = workspace.run(audit.model_copy(update={"users": 2}), "small")
    assert (run.status, run.unusable[0].count) == ("finished", 3)


def test_retry_mends_decisions_and_policies_and_pays_for_nothing_else(
    workspace, server, spec, home
):
    spec = spec.model_copy(update={"methods": ("none", "apg")})
    firsts = {}

    def flawed(seen):
        if "Nothing is known" in seen.user:
            return Say("No.", stop="refusal")
        first = firsts.setdefault(seen.purpose, seen.user)
        return seen.purpose == "perturb" and seen.user.startswith(first) and Say("{}")

    server.rule = flawed
    run = workspace.run(spec, "small")
    reasons = {entry.reason: entry.count for entry in run.unusable}
    assert run.status == "finished"
    assert reasons == {"the model refused to answer": 6, '"variant" is missing': 1}
    before, paid = workspace.runs.units(run.id), len(server.requests)
    with pytest.raises(Forbidden):
        Workspace(home, demo=True).retry(run.id)

    server.rule = None
    capped = workspace.retry(run.id, limits=Limits(max_calls=1))
    assert (capped.status, capped.unusable) == ("stopped", run.unusable)
    assert set(workspace.runs.units(run.id)) == set(before)
    mended = workspace.resume(run.id, limits=Limits(no_cap=True))
    assert (mended.status, mended.unusable, mended.retrying) == ("finished", (), False)
    assert not any(unit["unusable"] for unit in workspace.runs.units(run.id).values())
    assert not any(row["invalid"] for row in mended.results)
    assert mended.usage["calls"] == len(server.requests)
    assert {seen.purpose for seen in server.requests[paid:]} == {"decide", "perturb"}
    assert all(
        workspace.profiles.find_policy(key) for u in before.values() for key in u["policies"]
    )

    assert workspace.estimate_rest(run.id, retry=True).most_calls == 0
    assert workspace.run(spec, "small").usage["calls"] == 0


def test_retry_builds_again_a_profile_that_lost_a_pass(workspace, server, spec):
    spec = spec.model_copy(update={"users": 1})
    server.script.append(Say("Prose."))
    server.rule = lambda seen: "could not be used" in seen.user and Say("Prose.")
    run = workspace.run(spec, "small")
    [before] = workspace.runs.units(run.id).values()
    server.rule = None
    assert workspace.estimate_rest(run.id, retry=True).most_calls
    workspace.retry(run.id)
    [after] = workspace.runs.units(run.id).values()
    profiles = [workspace.profiles.find(unit["profiles"][0]) for unit in (before, after)]
    assert [len(profile.invalid) for profile in profiles] == [1, 0]
