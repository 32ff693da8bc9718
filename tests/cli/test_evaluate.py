import json
import os
import shlex
import subprocess
import sys

import pytest

from core.domain import PACKAGE_DIR

SMALL = ("--dataset", "planted", "--users", 3, "--runs", 1)


@pytest.fixture
def command(cli):
    return cli


def test_the_printed_command_gives_the_same_results_in_a_new_process(command, tmp_path):
    first = command(
        "evaluate", *SMALL, "--seed", 7, "--window", 10, "--negatives", "matched", "--json"
    )
    assert first.code == 0
    assert {row["method"] for row in first.json["results"]} == {
        *("none", "semantic", "apg", "chance", "popularity", "item-knn", "tuned")
    }
    assert [first.json["usage"][name] for name in ("calls", "cached", "cost")] == [0, 0, 0]
    again = subprocess.run(
        [sys.executable, "-m", "core.cli", *shlex.split(first.json["command"])[1:], "--json"],
        env=os.environ | {"TRAITSCOPE_HOME": str(tmp_path / "other"), "PYTHONHASHSEED": "5"},
        cwd=PACKAGE_DIR,
        capture_output=True,
        check=True,
    )
    assert json.loads(again.stdout)["results"] == first.json["results"]


def test_a_file_and_a_function_are_methods_like_any_other(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "typed.csv").write_text("user_id,profile\nu1,Loves Fantasy\nu2,Avoids Horror\n")
    (tmp_path / "latest.py").write_text(
        "def title(user, window):\n    return window[-1].item.title\n"
    )
    result = command(
        "evaluate", *SMALL, "--tasks", "ranking", "--methods", "typed.csv,latest:title"
    )
    assert result.code == 0
    for expected in (
        "embedded engine (a statistical model",
        "latest:title",
        "typed lacks 1 of 3 users",
        "out of 1 for ranking",
    ):
        assert expected in result.out


@pytest.mark.parametrize("name", ["history", "variability"])
def test_a_study_reports_its_conditions(command, name):
    result = command("study", name, *SMALL, "--methods", "semantic", "--json")
    assert result.code == 0 and result.json["verdict"]
    assert all(row["condition"] for row in result.json["results"])
    assert "semantic" in command("runs", "show", result.json["id"]).out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("evaluate", "--methods", "best"), "Unknown method 'best'. Valid choices: none"),
        (("evaluate", "--methods", ","), "--methods needs at least one name"),
        (("evaluate", "--methods", "absent.csv"), "absent.csv"),
        (("evaluate", "--tasks", "sorting"), "Valid choices: discrimination"),
        (("evaluate", "--negatives", "hard"), "Valid choices: uniform"),
        (("evaluate", "--ndcg", "new"), "Valid choices: standard"),
        (("evaluate", "--fields", "price"), "Unknown field 'price'"),
        (("study", "order"), "backbones, variability"),
        (("study", "variability", "--negatives", "niche"), "--negatives does not apply"),
    ],
)
def test_a_mistake_gives_one_message_and_starts_no_run(command, workspace, words, message):
    result = command(*words, *SMALL)
    assert (result.code, workspace.runs.list()) == (2, [])
    assert message in result.err
