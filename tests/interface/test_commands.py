"""The commands of `docs/command-line.md`: their JSON, their files and their exit codes."""

import json
import shlex

import pytest

from tests.doubles.server import Fail, Say, ScriptedServer
from tests.interface.names import COMMANDS
from tests.interface.project import IMPORT_SHOP, KINDS, QUICK, STUDIES, Project
from tests.interface.reading import headline, words

SHOP = f"--dataset shop {QUICK}"
SCORE = "engine method metric mean low high users"

# For each kind of run, the documented keys of its JSON and the keys within each of them.
EVALUATION = {
    "results": f"{SCORE} invalid",
    "usage": "calls cached cost",
    "cohort": "users eligible total min_events",
}
RUN_KEYS = {
    "evaluate": EVALUATION,
    **dict.fromkeys(STUDIES, EVALUATION | {"results": f"{SCORE} invalid condition"}),
    "variability": EVALUATION,
    "audit": {},
    "segments": {"segments": "id name users traits", "structure": "verdict stability"},
    "concept": {
        "results": "item title segment share low high users differs engine method",
        "back_test": "agreement items choices",
        **dict.fromkeys(["rivals", "traits", "segments", "notes", "cohort", "unusable"], ""),
    },
    "simulate": {
        "results": f"arm {SCORE}",
        "real": f"arm {SCORE}",
        "reality": "arm other simulated real verdict simulated_low real_high",
        "control": "results reality",
        **dict.fromkeys(["rounds", "by_segment", "caveat", "notes", "cohort"], ""),
    },
    "dynamics": {"scores": ""},
}


def assert_has(document, keys):
    """`keys` maps each key of the document to the keys that its value, or each of its rows, has."""
    assert set(keys) <= set(document)
    for key, inner in keys.items():
        if not inner:
            continue
        rows = document[key] if isinstance(document[key], list) else [document[key]]
        assert rows, key
        for row in rows:
            assert set(inner.split()) <= set(row), key


def outcome_of(document):
    """What a run found, without what belongs to one attempt."""
    return {key: value for key, value in document.items() if key not in ("id", "usage")}


def run_ids(project):
    return [run["id"] for run in project.json("runs list")["runs"]]


@pytest.fixture
def server():
    with ScriptedServer() as scripted:
        yield scripted


@pytest.fixture
def paid(server, request):
    """A command that asks the scripted model three questions, which no other test has stored."""
    return (
        f"evaluate --methods recent --tasks ranking --users 3 --runs 1 {SHOP} --concurrency 1 "
        f"--engine compatible:{request.node.name} --base-url {server.url}"
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(shared, command):
    outcome = shared.run(f"{command} --help")
    assert outcome.code == 0
    assert f"traitscope {command}" in outcome.out


@pytest.mark.parametrize("kind", KINDS)
def test_a_run_gives_its_documented_json_and_is_stored(shared, finished, kind):
    run = finished(kind)
    assert_has(run, RUN_KEYS[kind])
    assert isinstance(run["id"], str)
    assert run["status"] == "finished"
    shown = shared.json(f"runs show {run['id']}")
    assert {key: shown[key] for key in run} == run
    listed = {row["id"]: row["status"] for row in shared.json("runs list")["runs"]}
    assert listed[run["id"]] == "finished"


@pytest.mark.parametrize("kind", KINDS)
def test_the_printed_command_repeats_the_run(shared, finished, kind):
    run = finished(kind)
    program, *arguments = shlex.split(run["command"])
    assert program == "traitscope"
    again = shared.json(shlex.join(arguments))
    assert outcome_of(again) == outcome_of(run)


@pytest.mark.parametrize(
    "command",
    [
        "evaluate --methods mine.csv,own.py:categories --tasks ranking --cohort cohort.csv "
        "--runs 2 --negatives popular --ndcg release --seed 4 --fields title,categories",
        "simulate --arms current.csv,own.py:in_order --truth truth.csv --method semantic "
        "--users 3 --pages 2 --page-size 3 --rounds 2 --no-control --seed 4",
    ],
    ids=["evaluate", "simulate"],
)
def test_the_printed_command_keeps_options_and_own_files(shared, command):
    run = shared.json(f"{command} {SHOP}")
    again = shared.json(run["command"].removeprefix("traitscope "))
    assert run["results"]
    assert again["results"] == run["results"]


@pytest.mark.parametrize("kind", KINDS)
def test_the_terminal_and_the_report_give_the_verdict(shared, finished, kind):
    run = finished(kind)
    shown = shared.run(f"runs show {run['id']}")
    assert shown.code == 0
    assert headline(run) in words(shown.out)

    shared.json(f"runs report {run['id']} --out r.html --title 'Our study' --conclusion 'Ship it'")
    report = words(shared.read("r.html"))
    for expected in (headline(run), words(run["command"]), "Our study", "Ship it"):
        assert expected in report


def test_every_kind_of_run_is_handed_over_whole(shared, finished, tmp_path):
    other = Project(tmp_path)
    for kind in KINDS:
        run = finished(kind)
        shared.json(f"runs export {run['id']} --out {shlex.quote(str(tmp_path / 'run.zip'))}")
        imported = other.json("runs import run.zip")
        shown = other.json(f"runs show {imported['id']}")
        for key in ("verdict", "command", *RUN_KEYS[kind]):
            assert shown[key] == run[key], (kind, key)

    other.json(f"runs delete {imported['id']}")
    assert len(run_ids(other)) == len(KINDS) - 1
    assert imported["id"] not in run_ids(other)


def test_a_dataset_is_imported_described_renamed_and_deleted(shared):
    imported = shared.json(f"{IMPORT_SHOP}-2 --sample-users 5")
    assert_has(imported, dict.fromkeys(["warnings", "changes", "rows", "unused_columns"], ""))
    assert imported["users"] == 5
    assert imported["items"] > 0

    shared.json("datasets describe shop-2 'Board games'")
    shared.json("datasets rename shop-2 sample")
    shown = shared.json("datasets show sample")
    assert shown["description"] == "Board games"
    assert shown["interactions"] == imported["interactions"]

    shared.json("datasets delete sample")
    names = {dataset["name"] for dataset in shared.json("datasets list")["datasets"]}
    assert names == {"movielens-small", "planted", "shop"}


def test_profile(shared):
    profile = shared.json("profile --user u1 --dataset shop")
    keys = {
        "engine": "",
        "traits": "id text merged_from evidence",
        "dropped": "id reason" if profile["dropped"] else "",
        "path": "id name",
        "attributions": "trait step effect placebo",
        "counterfactuals": "trait variant verdict p",
    }
    assert_has(profile, keys)
    assert_has({"pool": profile["raw_pools"][0]}, {"pool": "id text evidence"})
    trait = profile["traits"][0]["text"]
    assert trait in profile["text"]

    assert words(trait) in words(shared.run("profile --user u1 --dataset shop").out)
    shared.json("profiles report --user u1 --dataset shop --out user.html")
    assert words(trait) in words(shared.read("user.html"))


@pytest.mark.parametrize(
    ("task", "answer"), [("discrimination", "items"), ("ranking", "items"), ("rating", "ratings")]
)
def test_explain(shared, task, answer):
    command = f"explain --user u1 --task {task} {SHOP}"
    explained = shared.json(command)
    flips = "item changes" if explained["flips"] else ""
    assert_has(explained, {"contributions": "trait item value", "flips": flips})
    assert explained[answer]
    assert headline(explained) in words(shared.run(command).out)


def test_a_run_is_grouped_and_a_segment_is_a_cohort(shared, finished):
    run = finished("segments")
    segment = run["segments"][0]
    cohort = f"segment:{run['id']}:{segment['id']}"
    scored = shared.json(f"evaluate --cohort {cohort} --methods apg --tasks ranking {SHOP}")
    assert scored["cohort"]["users"] == len(segment["users"])
    assert_has(shared.json(f"segments --run {run['id']}"), RUN_KEYS["segments"])


def test_a_named_method_is_written_added_scored_and_deleted(shared):
    shared.json("methods new copy --from semantic --out copy.toml")
    shared.json("methods add copy.toml")
    assert shared.json("methods show copy")["based_on"] == "semantic"

    run = shared.json("evaluate --methods semantic,copy --tasks ranking --users 2 --dataset shop")
    means = {(row["method"], row["metric"]): row["mean"] for row in run["results"]}
    assert means["copy", "ndcg@5"] == pytest.approx(means["semantic", "ndcg@5"])

    assert "copy" in [method["name"] for method in shared.json("methods list")["methods"]]
    shared.json("methods delete copy")
    assert "copy" not in [method["name"] for method in shared.json("methods list")["methods"]]


def test_exported_profiles_import_as_a_set_that_exports_the_same_bytes(shared):
    shared.json(f"profiles export --user u2 --user u3 --out first.jsonl {SHOP}")
    lines = [json.loads(line) for line in shared.read("first.jsonl").splitlines()]
    assert [line["user"] for line in lines] == ["u2", "u3"]
    assert {(line["schema"], line["version"]) for line in lines} == {("traitscope.profile", 1)}

    shared.json("profiles import first.jsonl --name handed")
    shared.json("profiles export --method handed --dataset shop --out second.jsonl")
    assert shared.read("second.jsonl") == shared.read("first.jsonl")
    assert "handed" in shared.run("profiles list --dataset shop").out


def test_an_evaluation_is_written_as_a_latex_table(shared, finished):
    shared.json(f"runs table {finished('evaluate')['id']} --out table.tex --caption Scores")
    table = shared.read("table.tex")
    assert r"\toprule" in table
    assert r"\caption{Scores" in table


def test_a_dynamics_run_is_exported_and_its_ratings_are_scored(shared, finished):
    shared.json(f"dynamics export {finished('dynamics')['id']} --out tables")
    assert shared.json("dynamics score tables/ratings-embedded.csv")["scores"]


def test_the_printed_rating_prompt_is_accepted_as_a_file(shared, server):
    shared.write("prompt.txt", shared.run("dynamics prompt").out)
    engine = f"--engine compatible:scripted --base-url {server.url} --yes"
    shared.json(f"dynamics run --personas 3 --days 2 --prompt prompt.txt {engine}")
    assert len(server.requests) == 6


def test_no_model_is_called_without_consent(shared, server, paid):
    before = run_ids(shared)
    assert shared.json(f"{paid} --dry-run")["estimate"]
    assert shared.run(paid).code == 2
    assert server.requests == []
    assert run_ids(shared) == before


def test_a_capped_run_exits_with_1_and_resumes_without_paying_twice(shared, server, paid):
    stopped = shared.json(f"{paid} --yes --max-calls 1", code=1)
    assert stopped["status"] == "stopped"
    assert len(server.requests) == 1

    resumed = shared.json(f"runs resume {stopped['id']} --yes --max-calls 10")
    assert (resumed["id"], resumed["status"]) == (stopped["id"], "finished")
    assert len(server.requests) == 3

    again = shared.json(resumed["command"].removeprefix("traitscope ") + " --yes")
    assert again["results"] == resumed["results"]
    assert len(server.requests) == 3


def test_a_refused_run_exits_with_1(shared, server, paid):
    server.rule = lambda seen: Fail(401)
    assert shared.json(f"{paid} --yes", code=1)["status"] == "stopped"


def test_unusable_answers_are_counted_and_retried(shared, server, paid):
    def invalid(run):
        return max(row["invalid"] for row in run["results"])

    server.script.extend([Say("No JSON here.")] * 2)
    run = shared.json(f"{paid} --yes")
    assert invalid(run) > 0
    assert invalid(shared.json(f"runs retry {run['id']} --yes")) == 0


@pytest.mark.parametrize(
    "command",
    [
        "import nothing.csv --name new",
        "download nothing",
        "datasets show nothing",
        "datasets rename nothing new",
        "datasets describe nothing text",
        "datasets delete nothing",
        "profile --dataset shop --user nothing",
        "explain --dataset shop --user nothing",
        "evaluate --dataset nothing",
        "evaluate --dataset shop --methods nothing",
        "evaluate --dataset shop --engine nothing",
        "study nothing --dataset shop",
        "concept nothing.csv --dataset shop",
        "segments --run nothing",
        "simulate --dataset shop --arms popular,nothing",
        "audit --dataset shop --cohort nothing",
        "methods new new --from nothing --out new.toml",
        "methods add nothing.toml",
        "methods show nothing",
        "methods delete nothing",
        "dynamics run --prompt nothing",
        "dynamics score nothing.csv",
        "dynamics export nothing --out new",
        *(f"runs {verb} nothing" for verb in ("show", "cancel", "resume", "retry", "delete")),
        *(f"runs {verb} nothing --out new" for verb in ("report", "table", "export")),
        "runs import nothing.zip",
        "profiles list --dataset nothing",
        "profiles export --dataset shop --user nothing --out new",
        "profiles import nothing.jsonl",
        "profiles report --dataset shop --user nothing --out new",
    ],
)
def test_a_mistake_is_named_and_exits_with_2(shared, command):
    before = run_ids(shared)
    outcome = shared.run(f"{command} --json")
    assert (outcome.code, outcome.out) == (2, "")
    assert "nothing" in outcome.err
    assert run_ids(shared) == before
