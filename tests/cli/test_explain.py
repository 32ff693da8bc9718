"""`traitscope explain`, its Python counterpart, and what else shows a stored decision."""

from core import EngineSpec, EvaluationSpec, explain, make_instance, user_report, what_if
from core.runs.scoring.results import records
from tests.doubles.server import ScriptedServer

USER = ("explain", "--dataset", "planted", "--user", "u1")


def test_it_explains_the_first_instance_and_its_flips_hold(cli, workspace):
    printed = cli(*USER, "--json").json
    profiler = workspace.lab("planted").profiler(EngineSpec())
    instance = make_instance(profiler.dataset, "u1", "discrimination")
    persona = profiler.cast("u1", "apg", "discrimination").persona
    assert printed["items"] == list(profiler.engine.decide(persona, instance.question).items)
    assert len(printed["contributions"]) == 10 * len(persona.traits)
    assert printed["flips"] == explain(workspace, "planted", "u1").to_json()["flips"]
    for flip in printed["flips"]:
        after = profiler.engine.decide(what_if(persona, flip["changes"]), instance.question)
        assert (flip["item"] in after.items) != (flip["item"] in printed["items"])
    assert printed["verdict"] in cli(*USER).out
    assert printed["verdict"] in user_report(workspace, "planted", "u1")


def test_a_runs_decision_is_explained_only_by_the_engine_that_made_it(cli, workspace, monkeypatch):
    spec = EvaluationSpec(methods=("apg",), users=1, runs=2, negatives="matched")
    run = workspace.run(spec, "planted")
    [(user, unit)] = workspace.runs.units(run.id).items()
    [scored] = (
        r for r in records(unit) if (r.method, r.setting.picks, r.instance.run) == ("apg", 5, 1)
    )
    words = ("explain", "--run", run.id, "--user", user, "--picks", 5, "--json")

    printed = cli(*words, "--instance", 2).json
    assert printed["items"] == list(scored.decision.items)
    assert printed["contributions"]
    assert cli(*words, "--instance", 3).code == 2
    assert "reference" in cli(*words, "--method", "popularity").json["note"]

    monkeypatch.setattr("core.engines.embedded.engine.VERSION", 10_000)
    printed = cli(*words, "--instance", 2).json
    assert (printed["items"], printed["contributions"]) == (list(scored.decision.items), [])
    assert "has changed since" in printed["note"]


def test_a_model_is_estimated_capped_and_paid_once(cli):
    with ScriptedServer() as server:
        spec = server.spec()
        words = (*USER, "--engine", spec.name, "--base-url", spec.base_url, "--json")
        words += ("--method", "semantic", "--max-traits", 2)
        most = cli(*words, "--dry-run").json["estimate"]["most_calls"]
        assert (cli(*words).code, len(server.requests)) == (2, 0)
        assert cli(*words, "--yes", "--max-calls", 10).code == 1
        assert len(server.requests) == 10
        printed = cli(*words, "--yes").json
        assert all(one["low"] <= one["value"] <= one["high"] for one in printed["contributions"])
        made = len(server.requests)
        assert cli(*words).json["contributions"] == printed["contributions"] != []
        assert len(server.requests) == made <= most


def test_an_exported_profile_is_evaluated_with_its_path_or_said_not_to_be(cli, tmp_path):
    rows = {}
    for method in ("semantic", "apg"):
        file, data = tmp_path / f"{method}.jsonl", ("--dataset", "planted")
        seed = ("--seed", len(method))  # so that the two share no profile
        cli("profiles", "export", *data, *seed, "--users", 2, "--method", method, "--out", file)
        cli("profiles", "import", file, "--name", f"my-{method}")
        few = ("--users", 2, "--runs", 1, "--methods", f"my-{method}", "--json")
        rows[method] = " ".join(cli("evaluate", *data, *few).json["notes"])
    assert "without its decision path" in rows["semantic"]
    assert "without its decision path" not in rows["apg"]


def test_own_candidates_are_ranked_or_rated_and_never_scored(cli):
    ranked = cli(*USER, "--items", "g1, g2,g3,g1", "--json").json
    assert (ranked["task"], sorted(ranked["items"])) == ("ranking", ["g1", "g2", "g3"])
    assert (ranked["truth"], ranked["flips"], ranked["negatives"]) == ([], [], None)
    assert {one["item"] for one in ranked["contributions"]} == {"g1", "g2", "g3"}
    assert list(cli(*USER, "--items", "g1", "--json").json["ratings"]) == ["g1"]
    refused = cli(*USER, "--items", "g1,nothing")
    assert refused.code == 2 and "no item 'nothing'" in refused.err
