import pytest

from core.domain import CallFailed, EngineSpec
from tests.doubles.connections import quick_session
from tests.doubles.server import Fail, Raw, Say


def rejecting(**complaints):
    """A rule that turns down any request holding one of the named parameters."""
    return lambda seen: next((Fail(400, t) for n, t in complaints.items() if n in seen.body), None)


def test_each_sdk_is_sent_a_schema_and_the_papers_temperature(sdk, server, ask):
    session = quick_session()
    call = session.log.get(ask(sdk, session).calls[0])
    [seen] = server.requests
    assert seen.schema["properties"]["colour"]["enum"] == ["red"]
    assert (seen.system, seen.user) == tuple(message.content for message in call.messages)
    assert call.sent == {k: v for k, v in seen.body.items() if k not in ("messages", "system")}
    assert call.sent["temperature"] == 0.1
    assert call.reply == '{"colour": "red"}'
    assert (call.output_tokens, call.counted) == (4, True)
    assert call.latency > 0


def test_anthropic_is_told_to_cache_the_shared_part(server, ask):
    ask(EngineSpec("anthropic:scripted"))
    assert server.requests[0].body["system"][0]["cache_control"] == {"type": "ephemeral"}


def test_a_rejected_temperature_is_dropped_once_and_for_all(sdk, server, ask):
    server.rule = rejecting(temperature="Unsupported value: 'temperature' does not support 0.1.")
    session = quick_session()
    calls = [ask(sdk, session, user=text).calls[0] for text in ("One?", "Two?")]
    assert len(server.requests) == 3
    assert not any("temperature" in session.log.get(key).sent for key in calls)


@pytest.mark.parametrize(
    ("provider", "rejected", "accepted"),
    [
        ("compatible", "max_tokens", "max_completion_tokens"),
        ("openai", "max_completion_tokens", "max_tokens"),
    ],
)
def test_the_other_token_parameter_is_tried(server, ask, provider, rejected, accepted):
    server.rule = rejecting(**{rejected: f"Unsupported parameter: '{rejected}'."})
    session = quick_session()
    answer = ask(EngineSpec(f"{provider}:scripted", server.url), session)
    assert {rejected, accepted} & set(session.log.get(answer.calls[0]).sent) == {accepted}


def test_a_model_with_little_room_is_asked_for_less(sdk, server, ask):
    def limit(seen):
        return seen.body.get("max_tokens") or seen.body["max_completion_tokens"]

    server.rule = lambda seen: limit(seen) > 2048 and Fail(400, "max_tokens is too large")
    assert ask(sdk, max_tokens=500).value == "red"
    assert 500 <= limit(server.requests[-1]) <= 2048


def test_without_json_schema_the_schema_goes_into_the_prompt(server, ask):
    def deepseek(seen):
        if seen.body["response_format"]["type"] != "json_object":
            return Fail(400, "This response_format type is unavailable now")
        return None

    server.rule = deepseek
    assert ask(server.spec()).value == "red"
    assert "JSON schema" in server.requests[-1].user


def test_a_model_that_rejects_everything_optional_still_answers(sdk, server, ask):
    server.rule = rejecting(
        temperature="temperature is deprecated for this model",
        response_format="'response_format' is not supported",
        output_config="This model does not support output_config.format",
    )
    session = quick_session()
    call = session.log.get(ask(sdk, session).calls[0])
    assert len(call.sent) == 2
    assert call.messages[-1].content == server.requests[-1].user


def test_a_model_without_a_system_role_gets_one_message(server, ask):
    server.rule = lambda seen: seen.system and Fail(400, "System role not supported")
    ask(server.spec())
    assert server.requests[-1].user.startswith("Be brief.")


def test_any_other_rejection_fails_that_call_and_changes_nothing(server, ask):
    server.script.extend([Fail(400, "bad temperature"), Fail(400, "Prompt flagged")])
    session = quick_session()
    with pytest.raises(CallFailed, match="Prompt flagged"):
        ask(server.spec(), session)
    ask(server.spec(), session)
    assert "temperature" in server.requests[-1].body


def test_the_engines_cap_bounds_the_reply(server, ask):
    ask(server.spec(max_tokens=64))
    assert server.requests[0].body["max_tokens"] == 64


def test_missing_token_counts_are_estimated_and_marked(sdk, server, ask):
    server.script.append(Say(usage=False))
    session = quick_session()
    call = session.log.get(ask(sdk, session).calls[0])
    assert not call.counted
    assert min(call.input_tokens, call.output_tokens) > 0


def test_cached_and_reasoning_tokens_are_read(sdk, server, ask):
    text = r'"{\"colour\": \"red\"}"'
    bodies = {
        "openai": f'{{"choices": [{{"message": {{"content": {text}}}}}], "usage": {{'
        '"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60}, '
        '"completion_tokens": 50, "completion_tokens_details": {"reasoning_tokens": 40}}}',
        "anthropic": f'{{"content": [{{"type": "text", "text": {text}}}], "usage": {{'
        '"input_tokens": 30, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 10, '
        '"output_tokens": 50, "output_tokens_details": {"thinking_tokens": 40}}}',
    }
    server.script.append(Raw(bodies[sdk.provider]))
    session = quick_session()
    call = session.log.get(ask(sdk, session).calls[0])
    assert (call.input_tokens, call.cached_tokens) == (100, 60)
    assert (call.output_tokens, call.reasoning_tokens) == (50, 40)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "compatible"])
def test_models_are_listed(server, provider):
    assert quick_session().list_models(provider, server.url) == ["scripted", "scripted-large"]
