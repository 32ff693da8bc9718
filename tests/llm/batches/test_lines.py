"""What becomes of each line: caps, failures and unusable replies."""

import json

import pytest

from core.llm import Limits
from tests.doubles.batches import Expire
from tests.doubles.server import Fail, Say
from tests.llm.batches.conftest import BATCH, six_calls


def sizes(desk):
    return [len(batch.lines) for batch in desk.batches]


def test_expired_and_failed_lines_are_asked_again(space, server, desk, sdk):
    odd = Say(lambda valid: f"Not a line break: \u2028{json.dumps(valid)}")
    server.script.extend([Say(), Expire(), Fail(500), odd])
    run = space.run(six_calls(sdk), "small", limits=BATCH)
    assert (run.status, run.unusable) == ("finished", ())
    assert sizes(desk) == [5, 2]
    assert run.usage["calls"] == 6


def test_a_line_that_keeps_failing_fails_its_user_until_a_resume(space, server, desk, openai):
    server.rule = lambda seen: seen.batched and seen.user == server.requests[1].user and Expire()
    run = space.run(six_calls(openai), "small", limits=BATCH)
    assert (run.status, run.done, sizes(desk)) == ("stopped", 1, [5, 1, 1])
    assert "no reply in 3 attempts" in run.message
    server.rule = None
    assert (space.resume(run.id).status, sizes(desk)[3:]) == ("finished", [1])


def test_an_ordinary_call_settles_what_the_model_accepts(space, server, desk, sdk):
    server.rule = lambda seen: "temperature" in seen.body and Fail(400, "No temperature, please")
    assert space.run(six_calls(sdk), "small", limits=BATCH).status == "finished"
    assert [seen.batched for seen in server.requests] == [False] * 2 + [True] * 5


def test_a_rejected_line_is_put_more_simply_or_else_fails_at_once(space, server, desk, openai):
    server.script.extend([Say(), Fail(400, "The schema is too large"), *[Say()] * 3, Fail(400)])
    run = space.run(six_calls(openai), "small", limits=BATCH)
    [again] = desk.batches[1].lines.values()
    assert again["response_format"] == {"type": "json_object"}
    assert (run.done, sizes(desk)) == (1, [5, 1])
    assert "rejected the request" in run.message


def test_a_spent_quota_stops_the_run_and_keeps_the_replies(space, server, desk, sdk):
    server.script.extend([Say(), Fail(402, "Your credit balance is too low, test-key")])
    run = space.run(six_calls(sdk), "small", limits=BATCH)
    assert (run.status, run.usage["calls"], sizes(desk)) == ("stopped", 5, [5])
    assert "too low, [key]). Add credit" in run.message


def test_an_unusable_answer_is_counted_once_and_can_be_retried(space, server, desk, openai):
    def stubborn(seen):
        return seen.batched and seen.user.startswith(server.requests[1].user) and Say("No idea.")

    server.rule = stubborn
    server.script.extend([None, None, Expire(), None, None, None, None, Expire()])
    run = space.run(six_calls(openai), "small", limits=Limits(max_calls=8, batch=True))
    assert (run.done, [entry.count for entry in run.unusable]) == (1, [1])
    run = space.resume(run.id, limits=Limits(no_cap=True))  # it reads the unusable answer again
    assert (run.status, [entry.count for entry in run.unusable]) == ("finished", [1])
    assert {row["invalid"] for row in run.results if row["method"] == "none"} == {1}
    assert [entry.count for entry in space.retry(run.id).unusable] == [1]
    server.rule = None
    assert (space.retry(run.id).unusable, sizes(desk)) == ((), [5, 2, 1, 1, 1, 1])


def test_the_cap_on_calls_counts_every_submitted_line(space, server, desk, openai):
    server.script.extend([Say(), Expire()])
    run = space.run(six_calls(openai), "small", limits=Limits(max_calls=4, batch=True))
    assert (run.status, sizes(desk), run.usage["calls"]) == ("stopped", [3], 3)
    assert "cap of 4 model calls" in run.message


def test_the_cost_cap_holds_even_if_every_line_costs_its_most(space, server, desk, openai):
    def dearest(seen):
        usage = {"completion_tokens": seen.body["max_completion_tokens"]}
        usage["prompt_tokens"] = len(seen.system + seen.user)
        return Say(reshape=lambda body: body.update(usage=usage))

    server.rule = dearest
    run = space.run(six_calls(openai), "small", limits=Limits(max_cost=0.008, batch=True))
    assert run.status == "stopped"
    assert desk.submitted
    assert 0.004 < run.usage["cost"] <= 0.008


@pytest.mark.parametrize(("caps", "lines"), [({}, [3]), ({"max_calls": 9}, [3, 2])])
def test_a_waiting_run_keeps_its_caps_unless_given_others(space, desk, leave, openai, caps, lines):
    run = leave(openai, Limits(max_calls=4, batch=True))
    space.resume(run.id, limits=Limits(**caps))
    assert sizes(desk) == lines
