"""Resuming continues the experiment that was begun, under this version or the released one."""

import json
import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from core import (
    EvaluationSpec,
    Limits,
    Reviews,
    Workspace,
    export_run,
    import_profiles,
    import_run,
)
from core.domain import Cancelled, EngineSpec
from core.engines.embedded import engine as embedded
from core.engines.prompted import engine as prompted
from core.runs.kinds import load_spec
from core.runs.pins import CannotResume, strings_under
from core.workspace.storage.pins import StoredPins
from tests.doubles.server import ScriptedServer
from tests.fixtures.contents import restore

STOPPED = Path(__file__).parents[1] / "fixtures" / "stopped-runs"
FINISHED = json.loads((STOPPED / "finished.json").read_text())
ON_RETIRED_PROMPTS = [name for name in FINISHED if name not in ("dynamics", "embedded")]
FEW = {"users": 3, "runs": 1, "tasks": ("ranking",)}


@pytest.fixture
def old(home):
    return restore(STOPPED, home)


@pytest.fixture
def server(monkeypatch):
    with ScriptedServer() as running:
        for name, value in running.environment().items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def upgraded(monkeypatch):
    """Opens a workspace again, with a later version of the embedded engine."""

    def reopen(workspace):
        monkeypatch.setattr(embedded, "VERSION", embedded.VERSION + 1)
        return Workspace(workspace.home)

    return reopen


def stopped_after_one(workspace, spec):
    keep = workspace.runs.keep_unit

    def keep_one(run_id, *unit):
        if workspace.runs.units(run_id):
            raise Cancelled
        keep(run_id, *unit)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workspace.runs, "keep_unit", keep_one)
        run = workspace.run(spec, "games", limits=Limits(concurrency=1))
    assert (run.resumable, run.done) == (True, 1)
    return run


def replace_set(workspace, tmp_path, users):
    rows = ["user,text", *(f"{user},Hates Racing games." for user in users)]
    (tmp_path / "set.csv").write_text("\n".join(rows))
    import_profiles(workspace, tmp_path / "set.csv", "mine", "games", replace_set=True)


def played(workspace, run):
    return [
        workspace.profiles.find(key)
        for key in strings_under(workspace.runs.units(run.id), "profiles")
    ]


def fields(spec):
    for name, value in spec.items():
        yield name
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, dict):
                yield from (f"{name}.{inner}" for inner in part)


@pytest.mark.parametrize("name", FINISHED)
def test_every_later_field_says_what_it_was_in_the_released_version(old, name):
    run = old.runs.get(FINISHED[name]["id"])
    today = load_spec(run.kind, run.spec).model_dump(mode="json")
    assert not set(fields(today)) - set(fields(run.spec)), (
        "Add them in core/workspace/storage/upgrades.py"
    )


def test_a_released_dynamics_run_makes_just_the_calls_that_it_had_left(old, server, upgraded):
    workspace, expected = upgraded(old), FINISHED["dynamics"]
    before = {call["key"] for call in workspace.calls.of_run(expected["id"])}
    run = workspace.resume(expected["id"], limits=Limits(no_cap=True))
    assert (run.status, list(workspace.runs.units(run.id))) == ("finished", expected["units"])
    made = {call["key"] for call in workspace.calls.of_run(run.id)} - before
    assert sorted(made) == expected["calls_left"]
    assert len(server.requests) == len(made)


@pytest.mark.parametrize("name", ON_RETIRED_PROMPTS)
def test_a_run_whose_prompts_are_gone_says_so_and_keeps_its_results(old, server, cli, name):
    before = old.runs.get(FINISHED[name]["id"])
    refused = cli("runs", "resume", before.id, "--yes")
    assert (refused.code, server.requests) == (2, [])
    assert "version 1 of the prompts" in refused.err
    assert old.runs.get(before.id) == before
    assert old.calls.of_run(before.id)


def test_a_released_embedded_run_says_why_it_cannot_resume(old, cli):
    before = old.runs.get(FINISHED["embedded"]["id"])
    refused = cli("runs", "resume", before.id)
    assert refused.code == 2 and "version 6 of the embedded engine" in refused.err
    assert "--probing single" in refused.err  # which its stored command took for granted
    assert old.runs.get(before.id) == before and before.results


def test_the_run_offered_for_a_released_one_can_be_run(old, server, cli):
    refused = cli("runs", "resume", FINISHED["beside embedded"]["id"])
    offer = refused.err.partition("still apply: traitscope")[2]
    assert cli(*shlex.split(offer), "--yes", "--json").json["status"] == "finished"


def test_a_run_keeps_its_users_and_its_set(old, tmp_path):
    run = stopped_after_one(old, EvaluationSpec(methods=("mine",), **FEW))
    users = StoredPins(old.db).get(run.id).users
    replace_set(old, tmp_path, {f"u{n}" for n in range(1, 11)} - set(users[1:]))
    run = old.resume(run.id)
    assert (run.status, run.done, run.total) == ("finished", 3, 3)
    assert {(p.user, p.traits[0].text) for p in played(old, run)} == {
        (user, "Loves Racing games.") for user in users
    }


def test_a_review_made_meanwhile_does_not_reach_the_run(old):
    run = stopped_after_one(old, EvaluationSpec(methods=("audited",), **FEW))
    user = StoredPins(old.db).get(run.id).users[-1]
    profile = old.lab("games").profiler(EngineSpec()).profile(user)
    Reviews(old).review(profile, profile.traits[0].id, "reject")
    assert profile in played(old, old.resume(run.id))


def test_gaining_the_embedding_model_is_explained_and_a_killed_run_keeps_results(old, monkeypatch):
    with monkeypatch.context() as patch:
        without = partial(embedded.EmbeddedEngine, embeddings=False)
        patch.setattr("core.engines.embedded.EmbeddedEngine", without)
        run = stopped_after_one(old, EvaluationSpec(methods=("semantic",), **FEW))
    with old.db.write() as db:
        db.execute("DELETE FROM summaries")
    with pytest.raises(CannotResume, match="began without the embedding model"):
        Workspace(old.home).resume(run.id)
    kept = old.runs.get(run.id)
    assert (kept.done, kept.results) == (1, run.results) and "can't be resumed" in kept.message


def test_changed_prompts_are_explained_before_any_call(old, server, monkeypatch):
    spec = EvaluationSpec(methods=("recagent",), engines=(server.spec(),), **FEW)
    run = old.run(spec, "games", limits=Limits(max_calls=1))
    monkeypatch.setattr(prompted, "prompts_digest", lambda *_: "reworded")
    with pytest.raises(CannotResume, match="the prompts for compatible:scripted have changed"):
        old.estimate_rest(run.id)
    assert len(server.requests) == 1


def test_pins_travel_with_a_run_but_name_no_other_user(old, tmp_path):
    run = stopped_after_one(old, EvaluationSpec(methods=("mine",), **FEW))
    export_run(old, run.id, tmp_path / "run.zip")
    colleague = Workspace(tmp_path / "colleague")
    import_run(colleague, tmp_path / "run.zip")
    ours, [user] = StoredPins(old.db).get(run.id), old.runs.units(run.id)
    sets = {"mine": {user: ours.sets["mine"][user]}}
    assert StoredPins(colleague.db).get(run.id) == replace(ours, users=(user,), sets=sets)
    assert ours.versions["embedded"].startswith("embedded/")
