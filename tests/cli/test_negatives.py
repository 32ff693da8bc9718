"""The fair test is the default, and the paper's is there for those who ask."""

import shlex

import pytest

from core import EvaluationSpec, make_instance
from core.datasets import planted

FEW = ("--dataset", "planted", "--methods", "recent", "--users", 3, "--runs", 1)
EVALUATE = ("evaluate", *FEW, "--tasks", "discrimination")


def scores(result, condition=""):
    return {
        (row["method"], row["metric"]): row["mean"]
        for row in result.json["results"]
        if row.get("condition", "") == condition
    }


def repeating(cli, run_id):
    """The words of the command that `runs show` offers, after the program's name."""
    return shlex.split(
        cli("runs", "show", run_id).out.partition("To repeat it: ")[2].splitlines()[0]
    )[1:]


def test_evaluate_gives_the_fair_test_unless_asked_for_the_papers_or_both(cli):
    usual = cli(*EVALUATE, "--json")
    paper = cli(*EVALUATE, "--negatives", "uniform", "--json")
    both = cli(*EVALUATE, "--fair-test", "--json")
    assert usual.json["verdict"].startswith("In the fair test")
    assert paper.json["verdict"].startswith("In the paper's test")
    assert both.json["verdict"].startswith("In the fair test")
    assert scores(usual) == scores(both, "contemporary") != scores(paper) == scores(both)


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--negatives", "uniform"),
        ("--fair-test",),
        ("--fair-test", "--negatives", "contemporary"),
    ],
)
def test_a_runs_command_repeats_its_test(cli, workspace, options):
    first = cli(*EVALUATE, *options, "--json")
    again = cli(*repeating(cli, workspace.runs.list()[0].id), "--json")
    assert again.json["results"] == first.json["results"]


def test_a_study_names_the_negatives_that_it_does_not_vary(cli):
    assert "3 users × 1 question, fair test" in cli("study", "position", *FEW).out
    assert "3 users × 1 question · planted" in cli("study", "popularity", *FEW).out


def test_a_log_without_times_gets_others_choices_at_any_time(cli, tmp_path):
    log = tmp_path / "undated.csv"
    planted(users=30, items=200).events[["user", "item"]].to_csv(log, index=False)
    assert cli("import", log, "--name", "undated").code == 0
    result = cli("evaluate", "--dataset", "undated", *FEW[2:])
    assert "In the fair test, among what others chose at any time" in result.out


def test_explain_and_python_ask_the_question_that_an_evaluation_asks(cli, workspace):
    run = workspace.run(EvaluationSpec(methods=["recent"], users=1, runs=1), "planted")
    [user] = workspace.runs.units(run.id)

    def candidates(*options):
        result = cli("explain", "--user", user, "--method", "recent", *options, "--json")
        return [item["id"] for item in result.json["candidates"]]

    data = workspace.datasets.open("planted")
    fair = make_instance(data, user, "discrimination", negatives="contemporary")
    assert make_instance(data, user, "discrimination") == fair
    ids = [item.id for item in fair.question.candidates]
    assert candidates("--run", run.id) == candidates("--dataset", "planted") == ids
    assert candidates("--dataset", "planted", "--negatives", "uniform") != ids
