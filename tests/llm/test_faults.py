import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from email.utils import formatdate

import pytest

from core.domain import CallFailed, Cancelled, InvalidReply, ProviderRefused, TraitscopeError
from core.llm import RetryPolicy
from core.llm.providers.faults import status_fault
from tests.doubles.connections import QUICK, quick_session
from tests.doubles.server import Drop, Fail, Raw, Say, ScriptedServer


def test_passing_faults_are_retried(sdk, server, ask):
    faults = [
        Fail(429),
        Fail(500),
        Fail(503),
        Fail(529),
        Fail(408),
        Drop(),
        Raw("<html>"),
        Raw("{}"),
    ]
    server.script.extend(faults)
    session = quick_session(retry_policy=replace(QUICK, attempts=9, first_wait=1e-5))
    answer = ask(sdk, session)
    assert answer.value == "red"
    assert session.log.get(answer.calls[0]).attempts == len(server.requests) == 9
    assert session.usage().calls == 1


def test_a_call_that_times_out_is_retried(sdk, server, ask):
    server.rule = lambda seen: Say(delay=60)
    with pytest.raises(CallFailed, match=r"in 2 attempts \(it timed out"):
        ask(sdk, quick_session(retry_policy=replace(QUICK, attempts=2, timeout=0.2)))


def test_retries_are_bounded_and_lose_only_that_call(sdk, server, ask, pauses):
    server.script.extend([Fail(503, "overloaded")] * 4)
    session = quick_session(retry_policy=replace(QUICK, first_wait=1))
    with pytest.raises(CallFailed, match=r"no reply in 4 attempts \(HTTP 503: overloaded"):
        ask(sdk, session)
    assert pauses == pytest.approx([1, 2, 4], rel=0.25)
    assert ask(sdk, session).value == "red"


def test_retry_after_is_honoured(sdk, server, ask, pauses):
    server.script.append(Fail(429, headers={"Retry-After": "130"}))
    server.script.append(Fail(529, headers={"retry-after-ms": "2500"}))
    assert ask(sdk).value == "red"
    assert 130 <= pauses[0] < 131
    assert 2.5 <= pauses[1] < 3


def test_retry_after_may_be_a_date_or_nonsense():
    def wait(text):
        return status_fault(429, "", {"retry-after": text}).wait

    assert 50 < wait(formatdate(time.time() + 100, usegmt=True)) <= 100
    assert [wait(text) for text in ("soon", "", "-5", "1e999")] == [None, None, 0, None]


def test_a_very_long_pause_stops_the_run_instead(sdk, server, ask):
    server.script.append(Fail(429, headers={"Retry-After": "3600"}))
    with pytest.raises(ProviderRefused, match="pause of 60 minutes"):
        ask(sdk)


@pytest.mark.parametrize("stall", [Fail(429, headers={"Retry-After": "500"}), Say(delay=500)])
def test_cancelling_ends_a_wait(sdk, server, ask, stall):
    arrived = threading.Event()
    server.rule = lambda seen: arrived.set() or stall
    session = quick_session()
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask, sdk, session)
        assert arrived.wait(60)
        session.cancel()
        with pytest.raises(Cancelled):
            asking.result(30)
    assert len(server.requests) == 1


def test_a_reply_that_is_paid_for_is_kept_when_cancelled(server, ask):
    session = quick_session(retry_policy=replace(QUICK, grace=60))
    server.rule = lambda seen: session.cancel()
    assert session.log.get(ask(server.spec(), session).calls[0])
    with pytest.raises(Cancelled):
        ask(server.spec(), session, user="Another?")


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        (Fail(401, "invalid x-api-key"), r"refused the key.*Set \w+_API_KEY"),
        (Fail(404, "The model `x` does not exist", "model_not_found"), "Models page lists"),
        (Fail(404, "model: scripted", "not_found_error"), "does not know the model 'scripted'"),
        (Fail(429, "You exceeded your quota", "insufficient_quota"), "Add credit"),
        (Fail(429, "Limit met", "organization_spend_limit_reached"), "Add credit"),
        (Fail(400, "Your credit balance is too low"), "Add credit"),
        (Fail(402, "Payment required"), "Add credit"),
    ],
)
def test_hopeless_faults_stop_the_session_at_once(sdk, server, ask, fault, remedy):
    server.script.append(fault)
    session = quick_session()
    for question in ("First?", "Second?"):
        with pytest.raises(ProviderRefused, match=remedy):
            ask(sdk, session, user=question)
    assert len(server.requests) == 1


def test_a_server_that_is_not_running_is_named(ask):
    with ScriptedServer() as gone:
        pass
    with pytest.raises(ProviderRefused, match=f"{gone.url} cannot be reached.*that it is running"):
        ask(gone.spec())


def test_an_address_without_its_version_gets_a_hint(server, ask):
    with pytest.raises(ProviderRefused, match="most end in /v1"):
        ask(replace(server.spec(), base_url=server.origin))


def test_a_failure_reported_with_status_200_is_a_failure(server, ask):
    server.script.append(Raw('{"error": {"code": 502, "message": "upstream"}}'))
    assert ask(server.spec()).value == "red"
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (Say('{"colour": "UNUSABLE"}'), "not on the list"),
        (Say('{"shade": "UNUSABLE"}'), "shape asked for"),
        (Say("UNUSABLE prose"), "no complete JSON object"),
        (Say('{"colour": "red", "UNUSABLE', stop="length"), "cut off"),
        (Say("UNUSABLE: I won't", stop="refusal"), "refused"),
    ],
)
def test_an_unusable_reply_gets_one_corrective_retry(sdk, server, ask, bad, reason):
    server.script.append(bad)
    session = quick_session()
    answer = ask(sdk, session)
    assert (answer.value, len(answer.calls)) == ("red", 2)
    assert reason in server.requests[1].user
    assert "UNUSABLE" not in str(server.requests[1].body)

    server.rule = lambda seen: bad
    with pytest.raises(InvalidReply, match=reason) as raised:
        ask(sdk, session, user="Again?")
    assert len(server.requests) == 4
    assert ["UNUSABLE" in session.log.get(key).reply for key in raised.value.calls] == [True] * 2


def test_the_retry_of_a_cut_off_reply_has_more_room(server, ask):
    server.script.append(Say("{", stop="length"))
    ask(server.spec())
    first, second = (seen.body["max_tokens"] for seen in server.requests)
    assert second > first


def test_the_timeout_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("TRAITSCOPE_TIMEOUT", "1.5")
    assert RetryPolicy().timeout == 1.5
    monkeypatch.setenv("TRAITSCOPE_TIMEOUT", "long")
    with pytest.raises(TraitscopeError, match="number of seconds"):
        RetryPolicy()
