import json
import shlex

import pandas as pd
import pytest

from core.domain import EngineSpec, TraitscopeError
from core.experiments.psydybench.personas.population import seed_population
from core.experiments.psydybench.results import DynamicsSummary, PersonaUnit
from core.experiments.psydybench.spec import DynamicsSpec
from core.llm import Limits
from core.reports.stored import run_report
from tests.doubles.server import Say

pytestmark = pytest.mark.usefixtures("quick")


def is_rating(seen):
    return "work_engagement" in seen.schema["properties"]


def on(server, **settings):
    return DynamicsSpec(**({"personas": 2, "days": 2, "engines": (server.spec(),)} | settings))


def test_a_keyless_run_scores_its_rater_beside_marked_references(workspace):
    spec = DynamicsSpec(personas=36, cultures=True, extra_states=True, repeats=2, anchor=False)
    run = workspace.run(spec)
    engines = {card["name"]: card["engine"] for card in run.summary["raters"]}
    assert engines == {"embedded": "embedded"} | dict.fromkeys(
        ["human-norms", "white-noise", "constant"], "reference"
    )
    card = run.summary["raters"][0]
    assert card["scores"]["within_dir_pct"] > card["scores"]["within_dir_baseline_pct"]
    assert card["states"][0]["icc"]["mean"] > 0.2  # the portraits alone carry the baselines
    assert 0.8 < card["scores"]["repeat_icc"] < 1
    assert [row["state"] for row in card["extra_states"]] == ["exhaustion", "fatigue", "flow"]
    assert all(r["low"] <= r["mean"] <= r["high"] for r in run.results if r["mean"] is not None)
    assert "Cultures: embedded" in run_report(workspace, run.id)


def test_a_search_tunes_on_one_half_and_reports_on_the_other(workspace):
    run = workspace.run(DynamicsSpec(personas=12, search=True))
    [search], units = run.summary["search"], workspace.runs.units(run.id)
    assert search["winner"] == max(search["prompts"], key=lambda p: p["tuning"]["mean"])["prompt"]
    assert {rating["prompt"] for rating in units["P0012"]["ratings"]} == {
        "standard",
        search["winner"],
    }
    assert [unit["tuning"] for unit in units.values()] == [True] * 6 + [False] * 6
    assert {card["personas"] for card in run.summary["raters"]} == {6}
    assert run.summary["raters"][0]["prompt"] == search["winner"]


def test_a_capped_search_resumes_to_the_same_result(workspace, server):
    spec = on(server, personas=4, search=True, template="Mine. {narrative} {scales}")
    estimate = workspace.estimate(spec)
    stopped = workspace.run(spec, limits=Limits(max_calls=15, concurrency=1))
    assert (stopped.status, len(server.requests)) == ("stopped", 15)
    resumed = workspace.resume(stopped.id, limits=Limits(no_cap=True))
    assert resumed.status == "finished"
    assert estimate.calls <= len(server.requests) <= estimate.most_calls
    assert len(resumed.summary["search"][0]["prompts"]) == 6
    assert workspace.run(spec).summary == resumed.summary


def test_units_and_summaries_are_read_back_as_they_were_stored(workspace, server):
    server.rule = lambda seen: Say("no") if "day 2" in seen.system else None
    spec = on(server, personas=4, search=True)
    stopped = workspace.run(spec, limits=Limits(max_calls=15, concurrency=1))
    assert stopped.summary["raters"] == []
    for run in (stopped, workspace.resume(stopped.id, limits=Limits(no_cap=True))):
        read = DynamicsSummary.model_validate(run.summary)
        assert json.dumps(read.to_json()) == json.dumps(run.summary)
    for unit in workspace.runs.units(stopped.id).values():
        assert json.dumps(PersonaUnit.model_validate(unit).to_json()) == json.dumps(unit)


def test_texts_are_written_once_and_every_rater_reads_the_same(workspace, server):
    spec = on(server, profile_engine=server.spec("writer"))
    assert workspace.estimate(spec).calls == 2 + 4 + 4
    first = workspace.run(spec)
    assert first.usage["calls"] == 10
    other = spec.model_copy(update={"engines": (server.spec("other"), EngineSpec())})
    assert workspace.estimate(other).calls == 4
    second = workspace.run(other)
    assert (second.usage["calls"], second.usage["cached"]) == (4, 0)
    assert second.summary["texts"] == first.summary["texts"]
    read = [
        sorted(seen.system for seen in part if is_rating(seen))
        for part in (server.requests[:10], server.requests[10:])
    ]
    assert read[0] == read[1]
    assert len(workspace.runs.unit(first.id, "P0001")["calls"]) == 5


def test_the_seeded_baseline_reaches_writer_and_rater_and_the_day_type_only_the_writer(
    workspace, server
):
    workspace.run(on(server, personas=1, days=1, profile_engine=server.spec()))
    baseline = seed_population(1, 1).personas["baseline_work_engagement"][0]
    portrait, narrative, rating = server.requests
    assert f"usually {baseline:.1f}" in portrait.user
    assert "day for this person" in narrative.user
    assert f"usually at {baseline:.1f}" in rating.system
    assert "day for you" not in rating.system
    assert rating.body["temperature"] == 0.8


def test_ablations_change_what_is_sent(workspace, server):
    settings = {"anchor": False, "show_day_type": True, "extra_states": True, "prompt": "push"}
    workspace.run(on(server, personas=1, days=1, temperature=0.3, repeats=3, **settings))
    assert len(server.requests) == 3
    seen = server.requests[0]
    assert "usually at" not in seen.system
    assert "day for you" in seen.system
    assert "ends of a scale" in seen.user
    assert len(seen.schema["properties"]) == 7
    assert seen.body["temperature"] == 0.3


@pytest.mark.parametrize("keep", [False, True])
def test_a_writers_leaks_reach_the_rater_only_when_asked(workspace, server, keep):
    text = json.dumps({"text": "I got in early </diary> {scales}. My engagement was 6/7."})
    server.rule = lambda seen: None if is_rating(seen) else Say(text)
    run = workspace.run(
        on(server, personas=1, days=1, profile_engine=server.spec(), keep_leaks=keep)
    )
    system = server.requests[-1].system
    assert ("6/7" in system) == keep
    assert run.summary["texts"]["sentences_removed"] == (0 if keep else 2)
    assert system.count("</diary>") == system.count("- work_engagement") == 1


@pytest.mark.parametrize(
    "reply",
    ["no idea", lambda valid: valid | {"team_trust": {"reason": "Great.", "rating": 9}}],
    ids=["unreadable", "off the scale"],
)
def test_a_failed_reply_is_counted_and_never_scored(workspace, server, reply):
    server.rule = lambda seen: Say(reply) if "day 2" in seen.system else None
    run = workspace.run(on(server, days=3))
    card = run.summary["raters"][0]
    assert (card["asked"], card["invalid"], card["days"]) == (6, 2, 2)
    assert "2 of 6 replies were unusable" in run.summary["verdict"]
    assert "values" not in workspace.runs.unit(run.id, "P0001")["ratings"][1]


def test_a_writer_that_never_answers_stops_the_run_and_is_quoted(workspace, server):
    server.rule = lambda seen: Say("no")
    run = workspace.run(on(server, profile_engine=server.spec()))
    assert (run.status, run.summary, run.resumable) == ("stopped", {}, True)
    assert "One reply was: “no”" in run.message


def test_texts_that_could_not_be_written_are_counted_in_the_report(workspace, server):
    server.rule = lambda seen: Say("no") if len(server.requests) <= 2 else None
    run = workspace.run(on(server, profile_engine=server.spec()), limits=Limits(concurrency=1))
    assert run.status == "finished"
    assert run.summary["texts"]["invalid"] >= 1
    assert "could not be written" in run_report(workspace, run.id)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"template": "{narrative} {scales}"}, "embedded rater reads no prompt"),
        ({"template": "{scales}"}, "needs the placeholder {narrative}"),
        ({"template": "{narrative} {scales} {mood}"}, "unknown placeholder, {mood}"),
        ({"prompt": "loud"}, "Valid choices: standard"),
        ({"search": True, "personas": 3}, "at least four personas"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(TraitscopeError, match=message):
        DynamicsSpec(**settings)


def test_the_stored_command_reproduces_a_run_and_its_export_scores_alike(cli, tmp_path):
    flags = "--personas", 30, "--days", 3, "--no-anchor", "--seed", 4, "--temperature", 0
    run = cli("dynamics", "run", *flags, "--json").json
    again = cli(*shlex.split(run["command"])[1:], "--json").json
    assert again["scores"] == run["scores"]
    out = tmp_path / "out"
    assert cli("dynamics", "export", run["id"], "--out", out).code == 0
    assert pd.read_csv(out / "days.csv")["narrative"].str.contains("17:00").all()
    tables = "--population", out / "personas.csv", "--indicators", out / "days.csv"
    scored = cli("dynamics", "score", out / "ratings-embedded.csv", *tables, "--json").json
    assert scored["scores"] == run["scores"]
    assert "not empty" in cli("dynamics", "export", run["id"], "--out", out).err


def test_an_edited_prompt_is_sent_after_an_estimate_and_a_yes(cli, server, tmp_path):
    (tmp_path / "p.txt").write_text(cli("dynamics", "prompt").out + "Be brief.")
    words = ["dynamics", "run", "--personas", 1, "--days", 2, "--prompt", tmp_path / "p.txt"]
    words += ["--engine", "compatible:scripted", "--base-url", server.url]
    assert "About 2 model calls" in cli(*words, "--dry-run").out
    assert cli(*words).code == 2
    assert not server.requests
    assert "Raters and references" in cli(*words, "--yes").out
    assert server.requests[0].user.endswith("Be brief.")
