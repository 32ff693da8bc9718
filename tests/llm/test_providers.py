"""Each provider's peculiar answers, sent over HTTP as that provider sends them."""

import json
from dataclasses import replace

import pytest

from core.domain import (
    CallFailed,
    EngineSpec,
    InvalidReply,
    LimitReached,
    ProviderRefused,
    TraitscopeError,
    Workload,
)
from core.llm import Price, clean_address, estimate, save_prices
from tests.doubles.connections import quick_session
from tests.doubles.server import Fail, Raw, Say

LONG = "Which colour would this person choose? " * 300


def error(status, body, **headers):
    return Raw(json.dumps(body), status, headers)


def usage(**counts):
    return Say(reshape=lambda body: body.update(usage=counts))


def stored(ask, spec, **options):
    session = quick_session()
    return session.log.get(ask(spec, session, **options).calls[-1])


@pytest.mark.parametrize(
    "counts",
    [
        {"completion_tokens": 10, "total_tokens": 1010},
        {"completion_tokens": 10, "completion_tokens_details": {"reasoning_tokens": 900}},
        {"completion_tokens": 10, "reasoning_tokens": 900, "total_tokens": 110},
        {"completion_tokens": 910, "reasoning_tokens": 900, "total_tokens": 1010},
    ],
)
def test_reasoning_is_billed_once_wherever_it_is_reported(server, ask, counts):
    server.script.append(usage(prompt_tokens=100, **counts))
    call = stored(ask, server.spec())
    assert (call.output_tokens, call.reasoning_tokens) == (910, 900)


def test_hidden_reasoning_cannot_pass_the_cap(server, ask, tmp_path):
    save_prices(tmp_path / "prices.csv", [Price("compatible:scripted", 0, 2.5)])
    server.rule = lambda seen: usage(prompt_tokens=50, completion_tokens=5, total_tokens=4050)
    session = quick_session(prices=tmp_path / "prices.csv", max_cost=0.2)
    with pytest.raises(LimitReached):
        session.map(lambda n: ask(server.spec(), session, repeat=str(n)), range(50))
    billed = len(server.requests) * 0.01
    assert 0.15 < billed <= 0.2
    assert session.usage().cost == pytest.approx(billed)


def gemini_quota(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "17s"}]
    message = "You exceeded your current quota, please check your plan and billing details."
    return error(429, [{"error": {"code": 429, "message": message, "details": details}}])


def test_a_passing_quota_is_waited_out(server, ask, pauses):
    budget = {"message": "Insufficient credits", "metadata": {}}
    budget["metadata"]["limit_source"] = "openrouter_in_flight_budget"
    server.script.append(gemini_quota("GenerateRequestsPerMinutePerProjectPerModel"))
    server.script.append(error(402, {"error": budget}, **{"Retry-After": "5"}))
    assert ask(server.spec()).value == "red"
    assert pauses == pytest.approx([17, 5], abs=0.1)


def test_a_days_quota_stops_the_run(server, ask):
    server.script.append(gemini_quota("GenerateRequestsPerDayPerProjectPerModel"))
    with pytest.raises(ProviderRefused, match=r"quota is spent \(HTTP 429: You exceeded"):
        ask(server.spec())


def test_a_moderated_prompt_is_one_invalid_call_with_its_cause(server, ask):
    blocked = {"code": 403, "message": "Provider returned error", "metadata": {"raw": "violence"}}
    server.script.append(error(403, {"error": blocked}))
    session = quick_session()
    with pytest.raises(InvalidReply, match=r"moderation blocked the prompt.*violence"):
        ask(server.spec(), session)
    assert (len(server.requests), session.usage().input_tokens) == (1, 0)
    assert ask(server.spec(), session, user="Another?").value == "red"


def test_one_schemas_rejection_leaves_the_others_enforced(sdk, server, ask):
    server.script.append(Fail(400, "The compiled grammar is too large. Simplify your schema."))
    session = quick_session()
    for question in ("One?", "Two?"):
        ask(sdk, session, user=question)
    assert ["JSON schema" in seen.user for seen in server.requests] == [False, True, False]


def test_a_limit_on_compiling_schemas_is_waited_out(sdk, server, ask):
    server.script.append(Fail(400, "Grammar compilation rate limit exceeded."))
    ask(sdk)
    assert server.requests[0].body == server.requests[1].body


@pytest.mark.parametrize("code", ["organization_on_hold", "inference_geo_required"])
def test_a_fault_of_the_account_stops_at_once(server, ask, code):
    said = {"type": "invalid_request_error", "message": "No.", "details": {"error_code": code}}
    server.script.append(error(400, {"type": "error", "error": said}))
    session = quick_session()
    for question in ("One?", "Two?"):
        with pytest.raises(ProviderRefused, match="refuses this account"):
            ask(EngineSpec("anthropic:scripted"), session, user=question)
    assert len(server.requests) == 1


@pytest.mark.parametrize("stop", ["insufficient_system_resource", "aborted"])
def test_a_reply_that_the_server_broke_off_is_sent_again_and_billed(server, ask, stop):
    whole = stored(ask, server.spec())
    server.script.append(Say('{"col', stop=stop))
    call = stored(ask, server.spec())
    assert (call.key, call.attempts, call.input_tokens) == (whole.key, 2, 2 * whole.input_tokens)


def test_a_reply_that_escaped_its_schema_is_discarded(server, ask):
    server.rule = lambda seen: Say(stop="schema_enforcement_failed")
    with pytest.raises(InvalidReply, match="could not hold it to its schema"):
        ask(EngineSpec("anthropic:scripted"))


@pytest.mark.parametrize("read", [700, 2048, 2050])
def test_a_cut_prompt_stops_the_run_and_its_reply_is_never_used(server, ask, read):
    server.script.append(usage(prompt_tokens=read, completion_tokens=5))
    session = quick_session()
    with pytest.raises(ProviderRefused, match=f"read {read:,} of about.*OLLAMA_CONTEXT_LENGTH"):
        ask(server.spec(), session, user=LONG)
    assert session.usage().calls == 1
    ask(server.spec(), quick_session(session.log), user=LONG)
    assert len(server.requests) == 2


def test_a_cut_prompt_is_noticed_in_a_language_with_few_characters_to_a_token(server, ask):
    server.script.append(usage(prompt_tokens=2050, completion_tokens=5))
    with pytest.raises(ProviderRefused, match="cut the prompt"):
        ask(server.spec(), user="这个人会选择哪种颜色" * 600)
    server.script.append(usage(prompt_tokens=2050, completion_tokens=5))
    assert ask(server.spec(), user="这个人会选择哪种颜色" * 300).value == "red"


def test_an_answer_filed_as_reasoning_is_read(server, ask):
    def misfile(body):
        message = body["choices"][0]["message"]
        message.update(content="", reasoning_content=f"Let me see. {message['content']}")

    server.script.append(Say(reshape=misfile))
    assert len(ask(server.spec()).calls) == 1


@pytest.mark.parametrize(
    ("model", "effort", "limit"),
    [("gpt-4o", "", 1300), ("gpt-6-luna", "", 7000), ("gpt-6-luna", "none", 1300)],
)
def test_room_for_reasoning_is_reserved_only_where_a_model_reasons(
    server, ask, model, effort, limit
):
    call = stored(ask, EngineSpec(f"openai:{model}", reasoning=effort))
    assert call.sent["max_completion_tokens"] == limit


def test_a_request_too_large_for_a_minute_is_made_smaller_and_never_resent(server, ask):
    too_large = Fail(429, "Request too large on tokens per min (TPM): Limit 4000")
    server.rule = lambda seen: seen.body["max_tokens"] > 4000 and too_large
    assert stored(ask, server.spec()).attempts == 2
    server.requests.clear()
    with pytest.raises(CallFailed, match="Request too large"):
        ask(server.spec(), max_tokens=5000)
    assert [seen.body["max_tokens"] for seen in server.requests] == [11000, 7000, 5300, 5000]


def test_an_estimate_warns_of_a_model_that_ends():
    def said(name):
        return estimate([Workload(EngineSpec(name), "decide", 1, 1, 10, 10)]).sentence

    assert "2027-01-14: consider gpt-6-luna" in said("openai:gpt-4o-mini-2024-07-18")
    assert "consider" not in said("openai:gpt-6-luna")


def test_a_list_says_when_a_model_ends(sdk, server):
    dates = {"openai": ("shutdown_date", ""), "anthropic": ("retires_at", "T00:00:00Z")}
    name, time = dates[sdk.provider]
    server.ending = {name: f"2099-03-01{time}"}
    endings = quick_session().model_endings(sdk.provider)
    assert endings == {"scripted": "", "scripted-large": "ends on 2099-03-01"}


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        (Fail(400, "The supported API model names are deepseek-flash"), "consider deepseek-flash"),
        (Fail(400, "Model Not Exist"), "ended in 2026-07"),
        (Fail(404, "The API deployment does not exist.", "DeploymentNotFound"), "its deployment"),
    ],
)
def test_the_first_unknown_model_reply_stops_every_call(server, ask, fault, remedy):
    server.rule = lambda seen: fault
    session, spec = quick_session(concurrency=1), server.spec("deepseek-chat")
    with pytest.raises(ProviderRefused, match=remedy):
        session.map(lambda n: ask(spec, session, repeat=str(n)), range(20))
    assert len(server.requests) == 1


def test_an_address_copied_from_azures_portal_gets_the_right_one():
    with pytest.raises(TraitscopeError, match=r"is https://x\.openai\.azure\.com/openai/v1"):
        clean_address("https://x.openai.azure.com/openai/deployments/d?api-version=2025-01-01")


def test_reading_and_writing_the_providers_cache_are_priced(server, ask):
    details = {"cached_tokens": 600, "cache_write_tokens": 200}
    counts = {"prompt_tokens": 1000, "completion_tokens": 0, "prompt_tokens_details": details}
    server.script.append(usage(**counts))
    cost = stored(ask, EngineSpec("openai:gpt-6-luna")).cost
    assert cost * 1e6 == pytest.approx(200 * 0.10 + 600 * 0.01 + 200 * 0.125)


@pytest.mark.parametrize(
    ("name", "path", "effort", "expected"),
    [
        ("openai:m", "", "none", {"reasoning_effort": "none"}),
        ("anthropic:m", "", "none", {"thinking": {"type": "disabled"}}),
        ("compatible:gemini", "/v1", "high", {"reasoning_effort": "high"}),
        ("compatible:deepseek-flash", "/v1", "low", {"reasoning_effort": "low"}),
        ("compatible:deepseek-v4-pro", "/v1", "none", {"thinking": {"type": "disabled"}}),
        ("compatible:a/b", "/openrouter/v1", "low", {"reasoning": {"effort": "low"}}),
        ("openai:m", "", "", {}),
    ],
)
def test_the_effort_is_sent_as_each_provider_takes_it(server, ask, name, path, effort, expected):
    ask(EngineSpec(name, path and server.origin + path, reasoning=effort))
    body = server.requests[0].body
    assert {key: body[key] for key in body if key.startswith(("reason", "think"))} == expected


def test_anthropic_gets_the_effort_beside_the_schema(server, ask):
    ask(EngineSpec("anthropic:m", reasoning="high"))
    config = server.requests[0].body["output_config"]
    assert (config["effort"], config["format"]["type"]) == ("high", "json_schema")


def test_a_model_that_must_think_gets_the_least_effort_and_says_so(server, ask):
    refusal = Fail(400, "Unsupported value for 'reasoning_effort'")
    server.rule = lambda seen: seen.body["reasoning_effort"] != "low" and refusal
    session = quick_session()
    ask(replace(server.spec(), reasoning="none"), session)
    assert server.requests[-1].body["max_tokens"] == 7000
    assert session.notes() == ["scripted rejects the reasoning effort 'none', so it ran at 'low'."]


def test_a_reply_cut_off_by_reasoning_is_retried_with_real_room(sdk, server, ask):
    def thinker(seen):
        limit = seen.body.get("max_tokens") or seen.body["max_completion_tokens"]
        return limit < 20_000 and Say("", stop="length")

    server.rule = thinker
    assert len(ask(sdk).calls) == 2
    with pytest.raises(InvalidReply, match=r"was reasoning \(raise --max-tokens"):
        ask(replace(sdk, max_tokens=500))
