"""A run that waits: how it shows, and what can be done with it."""

import pytest

from core.domain import EngineSpec, TraitscopeError
from core.llm import Limits
from core.runs.wording import progress_text
from core.workspace.transfer.runs import export_run
from tests.doubles.server import Fail
from tests.llm.batches.conftest import BATCH, six_calls


def test_it_shows_its_batchs_progress_and_cancel_keeps_the_replies(space, desk, openai):
    desk.held, seen = True, []

    def watch(run):
        if not (run.waiting and run.waiting.batches) or seen:
            return
        if not desk.batches[0].outcomes:
            desk.work(desk.batches[0], 2)
        if run.waiting.answered:
            seen.append((run, space.runs.get(run.id)))
            space.runs.cancel(run.id)

    run = space.run(six_calls(openai), "small", limits=BATCH, on_progress=watch)
    for shown in seen[0]:
        assert (shown.status, shown.active) == ("waiting", True)
        assert "round 1 of about 1: 2 of 5 calls answered" in progress_text(shown)
    assert (run.status, run.usage["calls"]) == ("cancelled", 3)
    assert desk.batches[0].ending == "cancelled"


def test_a_run_without_a_process_is_cancelled_at_the_provider(space, desk, leave, sdk, cli):
    run, desk.held = leave(sdk), True
    assert (run.status, run.active, desk.batches[0].ending) == ("waiting", False, "")
    assert cli("runs", "cancel", run.id)[0] == 0
    run, desk.held = space.runs.get(run.id), False
    assert (run.status, run.usage["calls"]) == ("cancelled", 3)
    assert space.resume(run.id).status == "finished"
    assert [len(batch.lines) for batch in desk.batches] == [5, 3]


def test_it_is_neither_deleted_nor_exported_until_collected(space, leave, openai, tmp_path):
    run, file = leave(openai), tmp_path / "run.zip"
    for action in (space.runs.delete, space.reopen, lambda id_: export_run(space, id_, file)):
        with pytest.raises(TraitscopeError, match="waiting for a batch"):
            action(run.id)
    with pytest.raises(TraitscopeError, match="under way"):
        space.datasets.delete("small", force=True)
    space.resume(run.id)
    assert export_run(space, run.id, file).calls == 6
    space.runs.delete(run.id)
    assert space.db.read("SELECT id FROM batches") == []


def test_no_batch_collects_what_is_out_and_makes_the_rest_now(space, server, leave, openai, cli):
    run = leave(openai)
    server.script.append(Fail(500))
    code, _, err = cli("runs", "resume", run.id, "--no-batch", "--yes")
    assert code == 0
    assert "the 5 submitted, which are not sent again" in err
    assert [seen.batched for seen in server.requests] == [False, *[True] * 5, False]


def test_a_stopped_run_can_be_resumed_in_batches(space, desk, openai, cli):
    run = space.run(six_calls(openai), "small", limits=Limits(max_calls=2))
    code, _, err = cli("runs", "resume", run.id, "--batch", "--yes", "--max-calls", 6)
    assert (code, len(desk.submitted)) == (0, 3)
    assert "in batches, at half price" in err


def test_a_batch_cancelled_in_the_console_is_not_sent_again_unasked(space, desk, leave, sdk):
    run = leave(sdk)
    desk.batches[0].ending = "cancelled"
    run = space.resume(run.id)
    assert (run.status, run.usage["calls"], len(desk.batches)) == ("stopped", 3, 1)
    assert "cancelled at the provider" in run.message


def test_an_outage_is_waited_out_and_a_lost_batch_is_named(space, desk, leave, openai):
    run = leave(openai)
    outage = [Fail(503)] * 8
    desk.before = lambda step: outage and outage.pop()
    desk.batches.clear()
    run = space.resume(run.id)
    assert (run.status, outage) == ("waiting", [])
    assert "no longer has the batch batch_0" in run.message


def test_the_key_does_not_follow_the_results_to_another_address(space, server, desk):
    with type(server)() as elsewhere:
        desk.results_origin = elsewhere.origin
        run = space.run(six_calls(EngineSpec("anthropic:scripted")), "small", limits=BATCH)
    assert (run.status, elsewhere.desk.steps) == ("finished", [])
