import json
from dataclasses import replace

import pytest

from core.domain import EngineSpec, InvalidReply, Profile, Trait, TraitscopeError
from core.engines import Judge
from core.experiments.audit.results import AuditSummary
from core.experiments.audit.spec import AuditSpec
from core.llm import Limits, ModelSession
from core.profiles import ProfileSettings
from core.reports.stored import run_report
from core.workspace import Workspace
from core.workspace.transfer.runs import export_run, import_run
from tests.doubles.judges import IDIOM, ORDER, import_ana, objecting, objection, records
from tests.doubles.server import Say, ScriptedServer


def profile_of(*traits, **fields):
    return Profile("p", "ana", "mine", "films", "imported", traits, **fields)


TWO_TRAITS = profile_of(Trait("a", "Loves horror"), Trait("b", "Hates it"))


@pytest.fixture
def server():
    with ScriptedServer() as server:
        server.rule = objecting
        yield server


@pytest.fixture
def audit(workspace, films, tmp_path, server):
    data = import_ana(workspace, films, tmp_path)

    def run(**options):
        spec = AuditSpec(method="mine", tasks=("ranking",), judge=server.spec(), **options)
        run = workspace.run(spec, data)
        return run, AuditSummary.model_validate(run.summary)

    return run


def test_verdicts_are_marked_as_a_models_and_clear_no_free_flag(audit):
    _, summary = audit()
    flags = {t.text: [(f.check, f.judge, f.items) for f in t.flags[:1]] for t in summary.traits}
    assert flags[IDIOM] == [("history", "compatible:scripted", ("Comedy0",))]
    assert [flag[:2] for flag in flags["Loves horror"]] == [("history", "")]
    history = next(row for row in summary.results if row.metric == "history")
    assert (history.flagged, history.by_judge) == (2, 1)
    assert "2 may be wrong (1 on a model's word alone: compatible:scripted)" in summary.verdict
    assert [trait.text for trait in summary.traits if trait.unchecked] == [ORDER]


def test_the_judge_sees_training_events_only_and_traits_as_data(audit, server, films):
    audit()
    [seen] = server.requests
    assert "Western" not in seen.user
    assert len(records(seen, "e")) == len(films.history("ana").train)
    assert records(seen, "t")[-1]["text"] == ORDER
    assert '{"category": "Horror", "events": 8, "their average rating": 1.0}' in seen.user


def test_the_judge_is_told_what_the_writer_saw(server, films):
    train = films.history("ana").train
    ids = [event.item.id for event in train]
    profile = replace(TWO_TRAITS, window=tuple(ids[-4:]), standouts=(ids[1],))
    Judge(films, ModelSession().model(server.spec())).check(profile, train)
    assert "only the latest 4 of these events, and the earlier e2." in server.requests[0].user


def test_a_trait_that_the_judge_cannot_settle_does_not_pass(audit, server):
    def undecided(seen):
        ids = [trait["id"] for trait in records(seen, "t")]
        verdicts = [{"trait": name, "objections": [], "settled": False} for name in ids]
        return Say(json.dumps({"verdicts": verdicts}))

    server.rule = undecided
    _, summary = audit()
    assert all(trait.unchecked for trait in summary.traits)
    assert "every check" not in summary.verdict


def test_hidden_titles_are_hidden_from_the_judge(audit, server):
    audit(profile=ProfileSettings(hide_titles=True))
    assert "Film C" not in server.requests[0].user


def test_a_long_history_keeps_its_cited_events_and_the_one_schema(server, films, monkeypatch):
    for name, value in server.environment().items():
        monkeypatch.setenv(name, value)
    judge = Judge(films, ModelSession().model(EngineSpec("openai:scripted")))
    train = films.history("ana").train
    long = [replace(e, item=replace(e.item, id=str(n))) for n, e in enumerate(train * 10)]
    judge.check(profile_of(Trait("a", "Loves horror", evidence=("1", "gone"))), long)
    judge.check(TWO_TRAITS, train)
    first, second = server.requests
    assert (first.schema, first.system) == (second.schema, second.system)
    assert len(records(first, "e")) == 61
    assert records(first, "t")[0]["cites"] == ["e1"]
    assert records(first, "e")[0]["title"] == train[1].item.title


def test_a_model_on_this_machine_is_held_to_one_verdict_on_each_trait(server, films):
    Judge(films, ModelSession().model(server.spec())).check(TWO_TRAITS, films.history("ana").train)
    verdicts = server.requests[0].schema["properties"]["verdicts"]
    assert (verdicts["minItems"], verdicts["maxItems"]) == (2, 2)
    assert verdicts["items"]["properties"]["trait"]["enum"] == ["t1", "t2"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"objections": [objection(events=["e999"])]}, '"events" names something'),
        ({"objections": [objection(events=[])]}, '"events" must list at least 1'),
        ({"objections": [objection(check="conflict", opposite="t1")]}, '"opposite" names'),
        ({"objections": [objection(check="common")]}, '"check" names'),
        ({"settled": "yes"}, "true or false"),
        ({"trait": "t2"}, "each trait exactly once"),
    ],
)
def test_a_reply_is_held_to_the_real_events_and_traits(server, films, change, reason):
    verdict = {"trait": "t1", "objections": [], "settled": True}
    reply = {"verdicts": [verdict | change, verdict | {"trait": "t2"}]}
    server.rule = lambda seen: Say(json.dumps(reply))
    judge = Judge(films, ModelSession().model(server.spec()))
    with pytest.raises(InvalidReply, match=reason):
        judge.check(TWO_TRAITS, films.history("ana").train)


def test_an_unusable_reply_is_counted_and_can_be_asked_again(workspace, small, server):
    data = workspace.datasets.install(small.folder, "small")
    first = []

    def junk_for_one_profile(seen):
        first.append(records(seen, "e"))
        return Say("junk") if first[-1] == first[0] else objecting(seen)

    server.rule = junk_for_one_profile
    spec = AuditSpec(users=2, seeds=0, tasks=("ranking",), judge=server.spec())
    run = workspace.run(spec, data, limits=Limits(concurrency=1))
    summary = AuditSummary.model_validate(run.summary)
    assert [bool(made.unusable) for made in summary.judgements.values()].count(True) == 1
    assert summary.results[0].invalid == 1
    assert "Its replies on 1 were unusable" in " ".join(summary.notes)
    assert "The judge gave no usable answer on 1 of the 2 profiles." in summary.verdict
    assert workspace.estimate(spec, data).most_calls == 0
    assert workspace.estimate_rest(run.id, retry=True).most_calls == 1
    server.rule = objecting
    assert workspace.retry(run.id).summary["results"][0]["invalid"] == 0
    assert len(server.requests) == 4


def test_it_is_estimated_capped_resumed_and_cached(workspace, small, server):
    data = workspace.datasets.install(small.folder, "small")
    spec = AuditSpec(users=3, seeds=0, tasks=("ranking",), judge=server.spec())
    assert workspace.estimate(spec, data).most_calls == 3
    stopped = workspace.run(spec, data, limits=Limits(max_calls=2, concurrency=1))
    assert (stopped.resumable, len(server.requests)) == (True, 2)
    assert workspace.estimate(spec, data).most_calls == 1
    assert workspace.estimate_rest(stopped.id).most_calls == 1
    server.rule = None
    assert len(workspace.resume(stopped.id, limits=Limits(no_cap=True)).summary["judgements"]) == 3
    assert workspace.estimate(spec, data).most_calls == 0
    assert workspace.run(spec, data).usage["cached"] == len(server.requests) == 3


def test_the_report_and_the_run_file_carry_the_judge(audit, workspace, server, tmp_path):
    run, summary = audit()
    assert f"--judge compatible:scripted --base-url {server.url}" in run.command
    export_run(workspace, run.id, tmp_path / "run.zip")
    other = Workspace(tmp_path / "other")
    import_run(other, tmp_path / "run.zip")
    [key] = summary.judgements["ana"].calls
    assert other.calls.get(key).purpose == "audit"
    report = run_report(other, run.id)
    assert "verdict (compatible:scripted): Rates &lt;b&gt;comedies" in report


def test_only_a_language_model_can_judge():
    with pytest.raises(TraitscopeError, match="must be a language model"):
        AuditSpec(judge=EngineSpec())
