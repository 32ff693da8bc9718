"""Moderation, workspaces, rejected settings and ended models, through the command line."""

import pytest

from core.domain import CallFailed
from tests.doubles.connections import quick_session
from tests.doubles.server import Fail, Say

EVALUATE = "evaluate --dataset small --methods none --tasks ranking --runs 1"


@pytest.fixture
def evaluate(cli, server, workspace, small):
    workspace.datasets.install(small.folder, "small")

    def run(engine, users, *options):
        address = ["--base-url", server.url] if engine.startswith("compatible") else []
        return cli(*EVALUATE.split(), "--engine", engine, *address, "--users", users, *options)

    return run


def filtered_by_gemini(body):
    body["choices"] = [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]
    body["usage"] = {"prompt_tokens": 1_000_000, "total_tokens": 1_000_000}


@pytest.mark.parametrize(
    ("action", "cause", "billed"),
    [
        (Fail(400, "It triggered the content policy", "content_filter"), "content policy", 0),
        (Say(reshape=filtered_by_gemini), "PROHIBITED_CONTENT", 1_000_000),
    ],
    ids=["Azure", "Gemini"],
)
def test_a_moderated_prompt_is_an_invalid_answer(evaluate, server, action, cause, billed):
    server.script.append(action)
    code, run, _ = evaluate("compatible:scripted", 3, "--yes")
    assert (code, run["status"], len(server.requests)) == (0, "finished", 3)
    [unusable] = run["unusable_answers"]
    assert "moderation blocked the prompt" in unusable["reason"]
    assert cause in unusable["reason"]
    assert billed < run["usage"]["input_tokens"] < billed + 10_000


def test_a_key_that_spans_workspaces_is_told_its_remedy(evaluate, cli, server, monkeypatch):
    missing = Fail(400, "The anthropic-workspace-id header is required for this key")
    server.rule = lambda seen: "anthropic-workspace-id" not in seen.headers and missing
    code, run, _ = evaluate("anthropic:scripted", 5, "--yes", "--concurrency", 1)
    assert (code, len(server.requests)) == (1, 1)
    assert "Set ANTHROPIC_WORKSPACE_ID" in run["message"]
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    assert cli("runs", "resume", run["id"], "--yes")[0] == 0
    assert server.requests[-1].headers["anthropic-workspace-id"] == "wrkspc_1"
    assert evaluate("compatible:scripted", 1, "--yes")[0] == 1
    assert "anthropic-workspace-id" not in server.requests[-1].headers


def test_a_run_stops_when_its_first_calls_are_all_rejected_alike(evaluate, server):
    server.rule = lambda seen: Fail(400, "Something new is missing")
    code, run, _ = evaluate("compatible:scripted", 30, "--yes", "--concurrency", 1)
    assert (code, run["status"], len(server.requests)) == (1, "stopped", 8)
    assert "first 8 requests for the same reason (HTTP 400: Something new" in run["message"]


def test_rejections_after_a_reply_fail_only_their_users(evaluate, server):
    server.script.extend([Say(), *[Fail(400, "Not this one")] * 10])
    _, run, _ = evaluate("compatible:scripted", 14, "--yes", "--concurrency", 1)
    assert (len(server.requests), run["usage"]["calls"]) == (14, 4)


def test_rejections_for_different_reasons_fail_only_their_calls(server, ask):
    server.script.extend(Fail(400, f"Reason {number}") for number in range(10))
    session = quick_session()
    for _ in range(10):
        with pytest.raises(CallFailed):
            ask(server.spec(), session)
    assert ask(server.spec(), session).value == "red"


@pytest.mark.parametrize(
    ("taken", "sent", "noted"),
    [("between_tools", {"type": "between_tools"}, False), ("adaptive", None, True)],
)
def test_thinking_is_turned_off_as_the_model_allows(evaluate, server, taken, sent, noted):
    def rule(seen):
        asked = seen.body.get("thinking", {}).get("type", taken)
        return asked != taken and Fail(400, f"thinking.type: '{asked}' is not supported")

    server.rule = rule
    code, run, _ = evaluate("anthropic:scripted", 2, "--yes", "--reasoning", "none")
    assert (code, server.requests[-1].body.get("thinking")) == (0, sent)
    assert ("rejects the reasoning effort" in str(run)) == noted


@pytest.mark.parametrize(
    ("model", "day"),
    [
        ("gpt-4.1-nano", "2026-10-23"),
        ("o4-mini-2025-04-16", "2026-10-23"),
        ("o3", "2026-12-11"),
        ("gpt-4o-2024-05-13", "2026-10-23"),
        ("gpt-4o-2024-08-06", "2027-01-14"),
        ("gpt-5.4-nano", "2027-04-01"),
    ],
)
def test_an_estimate_gives_the_day_that_a_model_ends(evaluate, model, day):
    _, document, err = evaluate(f"openai:{model}", 1, "--dry-run")
    assert f"on {day}: consider" in f"{document} {err}"


def test_replies_that_broke_off_are_counted_even_if_none_ever_comes_whole(
    evaluate, cli, server, pauses
):
    usage = {"prompt_tokens": 1000, "completion_tokens": 10}
    server.rule = lambda seen: Say("{", stop="error", reshape=lambda body: body.update(usage=usage))
    code, run, _ = evaluate("compatible:scripted", 1, "--yes")
    assert (code, len(server.requests), run["usage"]["input_tokens"]) == (1, 6, 6000)
    assert "no reply in 6 attempts" in run["message"]
    server.rule = None
    code, run, _ = cli("runs", "resume", run["id"], "--yes", "--max-calls", 7)
    assert (code, len(server.requests), run["unusable_answers"]) == (0, 7, [])
