import threading
from contextlib import suppress

import pytest

from core.domain import (
    EngineSpec,
    InvalidReply,
    LimitReached,
    ProviderRefused,
    TraitscopeError,
    to_json,
)
from core.llm import Limits, MemoryLog, ModelSession, Price, save_prices
from tests.doubles.connections import quick_session
from tests.doubles.server import Say


@pytest.fixture
def prices(tmp_path):
    save_prices(tmp_path / "prices.csv", [Price("compatible:scripted", 1000, 2000)])
    return tmp_path / "prices.csv"


def flood(ask, spec, session, count=30, **options):
    session.map(lambda n: ask(spec, session, repeat=str(n), **options), range(count))


def test_a_stored_call_answers_without_a_key_or_a_request(sdk, server, ask, monkeypatch):
    log = MemoryLog()
    first = ask(sdk, quick_session(log))
    monkeypatch.delenv(f"{sdk.provider.upper()}_API_KEY")
    replay = quick_session(log, max_calls=0)
    assert ask(sdk, replay) == first
    assert (replay.usage().calls, replay.usage().cached, len(server.requests)) == (0, 1, 1)
    with pytest.raises(LimitReached):
        ask(sdk, replay, user="Something new?")


def test_whatever_changes_an_answer_changes_the_key(server, ask):
    session, spec = quick_session(), server.spec()
    answers = [
        ask(spec, session),
        ask(spec, session, repeat="pass 2"),
        ask(spec, session, user="Which shade?"),
        ask(spec, session, temperature=1),
        ask(server.spec("another"), session),
        ask(server.spec(max_tokens=99), session),
        ask(EngineSpec("openai:scripted"), session),
        ask(EngineSpec("openai:scripted", reasoning="low"), session),
    ]
    assert len({answer.calls for answer in answers}) == len(server.requests) == 8


def test_a_question_keeps_its_released_key_and_an_engine_its_fields(server, ask):
    spec = EngineSpec("openai:scripted")
    assert ask(spec).calls == ("bb1c9245754b8bf36fed",)
    assert list(to_json(spec, compact=False)) == ["name", "base_url", "max_tokens", "send_reviews"]
    assert list(to_json(EngineSpec(), compact=False)) == ["name", "base_url", "max_tokens"]


def test_an_unusable_answer_is_asked_for_again_only_on_request_and_once(server, ask):
    log = MemoryLog()
    server.rule = lambda seen: Say("No.")
    for again, requests in [(False, 2), (False, 2), (True, 4)]:
        session = ModelSession(log, asks_again=again)
        for _ in range(2):
            with pytest.raises(InvalidReply):
                ask(server.spec(), session)
        assert len(server.requests) == requests
    server.rule = None
    mended = ask(server.spec(), ModelSession(log, asks_again=True))
    assert ask(server.spec(), quick_session(log, max_calls=0)) == mended
    assert len(log.calls) == 5


def test_identical_requests_at_one_time_share_a_call(server, ask):
    server.latency = 0.05
    session = quick_session()
    session.map(lambda _: ask(server.spec(), session), range(8))
    assert (len(server.requests), session.usage().cached) == (1, 0)


def test_nested_maps_fill_every_slot_and_no_more(server, ask):
    together = threading.Barrier(4, timeout=60)
    server.rule = lambda seen: together.wait() and None
    server.latency = 0.02
    session = quick_session(concurrency=4)

    def outer(a):
        return session.map(lambda b: ask(server.spec(), session, repeat=f"{a} {b}") and b, range(4))

    assert session.map(outer, range(3)) == [[0, 1, 2, 3]] * 3
    assert server.peak <= 4


def test_deep_nesting_on_few_threads_does_not_deadlock():
    session = quick_session(concurrency=1)

    def leaves(depth):
        return sum(session.map(leaves, [depth - 1] * 3)) if depth else 1

    assert leaves(5) == 3**5


def test_the_cap_on_calls_counts_those_in_flight(server, ask):
    server.latency = 0.05
    session = quick_session(concurrency=16, max_calls=5)
    with pytest.raises(LimitReached, match="cap of 5 model calls"):
        flood(ask, server.spec(), session)
    assert len(server.requests) == len(session.log.calls) == 5


def test_the_cost_cap_is_never_passed_and_the_rest_can_follow(server, ask, prices):
    server.latency = 0.01
    log, spec = MemoryLog(), server.spec(max_tokens=20)
    capped = quick_session(log, prices=prices, concurrency=16, max_cost=1.5)
    with pytest.raises(LimitReached, match=r"cost cap of \$1.50"):
        flood(ask, spec, capped)
    spent = sum(
        call.input_tokens * 0.001 + call.output_tokens * 0.002 for call in log.calls.values()
    )
    assert 0.5 < spent <= 1.5
    assert capped.usage().cost == pytest.approx(spent)
    flood(ask, spec, quick_session(log, prices=prices))
    assert len(server.requests) == 30


def test_an_unknown_price_is_unknown_and_cannot_be_capped(server, ask):
    free = quick_session()
    ask(server.spec(), free)
    assert free.usage().cost is None
    with pytest.raises(ProviderRefused, match=r"cost cap needs a price.*--max-calls"):
        ask(server.spec(), quick_session(max_cost=5))
    assert len(server.requests) == 1


def test_one_inputs_failure_lets_the_others_finish():
    done = []

    def work(number):
        if not number:
            raise TraitscopeError("the first")
        done.append(number)

    with suppress(TraitscopeError):
        quick_session().map(work, range(6))
    assert sorted(done) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "limits", [{"max_cost": -1}, {"max_cost": float("nan")}, {"max_calls": -1}, {"concurrency": 0}]
)
def test_impossible_limits_are_refused(limits):
    with pytest.raises(TraitscopeError, match="must be"):
        Limits(**limits)
