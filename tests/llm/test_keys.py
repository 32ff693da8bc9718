import logging

import pytest

from core.domain import EngineSpec, ProviderRefused, TraitscopeError
from core.llm import bound_key_name, clean_address
from tests.doubles.connections import quick_session
from tests.doubles.server import Fail, ScriptedServer


def test_each_provider_is_sent_its_own_key_and_nothing_of_the_others(server, ask, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "secret-o")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: secret-o\nauthorization: secret-o")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret-a")
    for spec in (EngineSpec("anthropic:m"), server.spec()):
        ask(spec)
    monkeypatch.delenv("OPENAI_CUSTOM_HEADERS")
    ask(EngineSpec("openai:m"))
    met = [[key for key in ("secret-o", "secret-a") if key in str(s)] for s in server.requests]
    assert met == [["secret-a"], [], ["secret-o"]]


def test_an_address_cannot_redirect_an_official_provider(server, ask):
    with ScriptedServer() as other:
        ask(EngineSpec("openai:m", base_url=other.url))
    assert (len(server.requests), other.requests) == (1, [])


def test_a_compatible_key_goes_only_to_the_address_it_was_given_for(server, ask, monkeypatch):
    monkeypatch.setenv("COMPATIBLE_API_KEY", "from-environment")
    monkeypatch.setenv("COMPATIBLE_BASE_URL", server.url + "/")
    with ScriptedServer() as other:
        ask(server.spec())
        ask(other.spec())
        ask(other.spec(), quick_session(keys={"COMPATIBLE_BASE_URL": other.url}))
        typed = quick_session(keys={bound_key_name(other.url): "typed"})
        ask(other.spec(), typed)
        ask(server.spec(), typed)
    assert [seen.key for seen in server.requests] == ["from-environment"] * 2
    assert [seen.key for seen in other.requests] == ["none", "none", "typed"]


def test_a_redirect_is_not_followed(sdk, server, ask):
    with ScriptedServer() as other:
        server.script.append(Fail(307, headers={"Location": f"{other.url}/messages"}))
        with pytest.raises(ProviderRefused):
            ask(sdk)
    assert other.requests == []


def test_a_key_held_in_memory_comes_before_the_environments(sdk, server, ask):
    ask(sdk, quick_session(keys={f"{sdk.provider.upper()}_API_KEY": " typed\n"}))
    assert server.requests[0].key == "typed"


@pytest.mark.parametrize(("key", "message"), [("", "There is no key"), ("sk 1", "holds a space")])
def test_an_impossible_key_is_reported_without_a_call(sdk, server, ask, monkeypatch, key, message):
    variable = f"{sdk.provider.upper()}_API_KEY"
    monkeypatch.setenv(variable, key)
    with pytest.raises(ProviderRefused, match=f"{message}.*{variable}"):
        ask(sdk)
    assert server.requests == []


def test_a_key_is_in_no_message_record_or_log(sdk, server, ask, caplog):
    caplog.set_level(logging.DEBUG)
    session = quick_session(keys={f"{sdk.provider.upper()}_API_KEY": "hunter-22"})
    ask(sdk, session)
    server.key = "another"
    with pytest.raises(ProviderRefused, match=r"provided: \[key\]") as raised:
        ask(sdk, session, user="Again?")
    assert "hunter-22" not in f"{raised.value} {session.log.calls} {caplog.text}"


def test_an_address_has_one_spelling():
    spellings = ["http://Host:1/v1", " http://host:1/v1/ ", "http://host:1/v1/chat/completions"]
    assert {clean_address(url) for url in spellings} == {"http://host:1/v1"}


@pytest.mark.parametrize(
    "url", ["localhost:11434", "ftp://h", "http://h:x", "http://me:hush@h/v1", "http://h?key=hush"]
)
def test_a_bad_address_or_one_with_a_secret_is_refused_unquoted(url):
    with pytest.raises(TraitscopeError, match="server's address") as raised:
        clean_address(url)
    assert "hush" not in str(raised.value)
