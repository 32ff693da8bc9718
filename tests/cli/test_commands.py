import json
import os
import shlex
import subprocess
import sys

from core.cli.commands import listed_commands
from core.cli.loading import load
from core.domain import PACKAGE_DIR

PLANTED = ("--dataset", "planted")

COMMANDS = listed_commands()


def commands(group, words=()):
    for name, command in group.items():
        yield (*words, name)
        if hasattr(command, "commands"):
            yield from commands(command.commands, (*words, name))


def test_the_commands_below_refusals_settle_one_file_after_another(cli, tmp_path):
    (tmp_path / "a.csv").write_text("wer,was,platz\nu1,g1,1\nu1,g2,2\nu2,g3,1\nu2,g1,2\n")
    (tmp_path / "b.csv").write_text("who,item,rank\nu1,g5,1\nu1,g6,2\nu2,g7,1\nu2,g8,2\n")
    (tmp_path / "vip.csv").write_text("Stammgast,seit\nu1,2020\nu2,2021\n")
    arms = f"{tmp_path / 'a.csv'},{tmp_path / 'b.csv'}"
    words = ["simulate", "--dataset", "planted", "--arms", arms, "--cohort", tmp_path / "vip.csv"]
    words += ["--pages", "1", "--no-control", "--json"]
    for file in ("vip.csv", "a.csv", "b.csv"):
        refusal = cli(*words)
        assert refusal.code == 2 and f"column of {file}" in refusal.err
        words = shlex.split(refusal.err.splitlines()[-1])[1:]
    done = cli(*words).json
    assert done["cohort"]["users"] == 2
    assert "--columns vip.csv:user=Stammgast,a.csv:user=wer,a.csv:item=was," in done["command"]


def test_every_command_has_help_and_is_in_the_manual(cli):
    manual = (PACKAGE_DIR / "docs" / "command-line.md").read_text()
    for words in commands({name: load(name) for name in COMMANDS}):
        result = cli(*words, "--help")
        assert (result.code, "Usage" in result.out) == (0, True), words
        assert f"traitscope {' '.join(words)}" in manual
        assert "<bool>" not in result.out


def test_the_list_of_commands_says_what_each_says_of_itself():
    assert {name: load(name).help for name in COMMANDS} == {
        name: listed.summary for name, listed in COMMANDS.items()
    }


def test_a_mistyped_command_gets_a_suggestion(cli):
    result = cli("evalute")
    assert result.code == 2 and "'evaluate'" in result.err


def test_no_command_opens_the_dashboard(cli, monkeypatch):
    started = []
    monkeypatch.setattr("os.execv", lambda program, words: started.append(words))
    monkeypatch.setattr("subprocess.call", lambda words: started.append(words) or 0)
    assert cli().code == 0 and "streamlit" in started[0]


def test_profile_keeps_its_json_contract(cli):
    document = cli("profile", *PLANTED, "--user", "u1", "--json").json
    assert document["traits"][0]["text"] in document["text"]
    assert document["engine"].startswith("embedded")
    assert len(document["raw_pools"]) == 3
    assert document["raw_pools"][0][0].keys() >= {"id", "text", "evidence"}
    assert document["traits"][0].keys() >= {"id", "text", "merged_from"}
    assert all(gone.keys() >= {"id", "reason"} for gone in document["dropped"])
    assert document["path"][0].keys() >= {"id", "name"}
    assert document["attributions"][0].keys() >= {"trait", "step", "effect", "placebo"}
    assert document["traits"][0]["text"] in cli("profile", *PLANTED, "--user", "u1").out


def test_runs_are_listed_shown_and_deleted(cli):
    made = cli("evaluate", *PLANTED, "--users", 3, "--runs", 1, "--json").json
    [listed] = cli("runs", "list", "--json").json["runs"]
    assert (listed["id"], listed["status"]) == (made["id"], "finished")
    assert cli("runs", "show", made["id"], "--json").json["results"] == made["results"]
    assert "overlap@3:10" in cli("runs", "show", made["id"]).out
    assert cli("runs", "delete", made["id"]).code == 0
    assert cli("runs", "list", "--json").json == {"runs": []}


def test_a_mistake_is_named_with_the_valid_choices(cli):
    mistakes = {
        ("--user", "nobody"): "u1",
        ("--dataset", "nowhere"): "movielens-small",
        ("--task", "guessing"): "ranking",
        ("--method", "magic"): "semantic",
        ("--engine", "oracle"): "openai:MODEL",
        ("--fields", "colour"): "title",
        ("--path", "winding"): "generated",
    }
    for (option, value), valid in mistakes.items():
        result = cli("profile", *PLANTED, "--user", "u1", "--json", option, value)
        assert (result.code, result.out) == (2, ""), option
        assert value in result.err
        assert valid in result.err


def test_the_same_seed_gives_the_same_output_in_a_new_process(cli, tmp_path):
    words = ("evaluate", "--users", "4", "--runs", "2")
    here = cli(*words, *PLANTED, "--json").json["results"]
    elsewhere = subprocess.run(
        [sys.executable, "-m", "core.cli", *words, *PLANTED, "--json"],
        env=os.environ | {"TRAITSCOPE_HOME": str(tmp_path / "other"), "PYTHONHASHSEED": "7"},
        cwd=PACKAGE_DIR,
        capture_output=True,
        check=True,
    )
    assert json.loads(elsewhere.stdout)["results"] == here
    assert cli(*words, *PLANTED, "--json", "--seed", 1).json["results"] != here
