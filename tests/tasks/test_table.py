import pytest

from core.domain import Step
from core.experiments.evaluation.spec import EvaluationSpec
from core.tasks import TASKS, Task, fault, make_instance, qualifying
from core.tasks.instances import among_negatives


class Duel(Task):
    title = "Duel"
    name = "duel"
    description = "Of two items, pick the one that this user went on to."
    output = "set"
    path = (
        Step("weigh", "Weigh", "Order the two by your tastes.", "order"),
        Step("pick", "Pick", "Pick one.", "set"),
    )

    def instance(self, dataset, spec):
        return among_negatives(self, dataset, spec, 1)

    def settings(self, picks):
        return [(1, 2)]

    def metrics(self, picks, size):
        return ("wins",)

    def score(self, instance, decision, ndcg):
        won = not fault(instance, decision) and decision.items == instance.positives
        return {"wins": float(won)}

    def chance(self, metric, ndcg):
        return 0.5 if metric == "wins" else None


@pytest.mark.parametrize("path", ["template", "generated"])
def test_a_new_task_is_one_class_and_one_line(monkeypatch, workspace, small, path):
    monkeypatch.setitem(TASKS, "duel", Duel())
    assert qualifying(small)["duel"]
    spec = EvaluationSpec(tasks=["duel"], methods=["apg"], users=6, runs=5, profile={"path": path})
    workspace.datasets.install(small.folder, "small")
    run = workspace.run(spec, small)
    assert (run.status, run.message) == ("finished", "")
    rows = {row["method"]: row for row in run.summary["results"]}
    assert {row["metric"] for row in rows.values()} == {"wins"}
    assert (rows["apg"]["engine"], rows["apg"]["answers"], rows["apg"]["invalid"]) == (
        "embedded",
        30,
        0,
    )
    assert rows["apg"]["mean"] > 0.5
    assert "APG4RecSim scores" in run.summary["verdict"]


@pytest.mark.parametrize("name", TASKS)
def test_a_task_asks_and_ends_its_path_in_its_own_form(small, name):
    question = make_instance(small, "u1", name).question
    assert question.output == TASKS[name].path[-1].output == TASKS[name].output
