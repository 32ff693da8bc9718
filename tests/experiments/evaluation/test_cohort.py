import pandas as pd
import pytest

from core.datasets import from_frames
from core.domain import TraitscopeError
from core.experiments.evaluation.spec import EvaluationSpec
from core.runs.cohort import UserList, read_cohort
from tests.doubles.agents import carry_out, job_for


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """Two users with 21 events, 47 with 3, and one with a single event."""
    lengths = {"long1": 21, "long2": 21, "lone": 1} | {f"u{n}": 3 for n in range(47)}
    rows = [(u, f"{u}-{n}", 1e9 + n) for u, length in lengths.items() for n in range(length)]
    events = pd.DataFrame(rows, columns=["user", "item", "time"])
    return from_frames(events, folder=tmp_path_factory.mktemp("uneven") / "data")


def summary_of(dataset, **given):
    return carry_out(job_for(EvaluationSpec(methods=["none"], runs=1, **given), dataset))[0]


def test_those_who_qualify_depend_on_the_tasks_and_are_named(uneven):
    every = summary_of(uneven, users=5)
    assert every.to_json()["cohort"] == {
        "users": 2,
        "eligible": 2,
        "total": 50,
        "min_events": 21,
        "split": {"rule": "user", "value": ""},
    }
    assert every.verdict.endswith(
        "Tested on 2 of the 2 users with 21 or more events (of 50 in all)."
    )
    assert any("'everyone'" in note for note in every.notes)
    ranking = summary_of(uneven, users=5, tasks=["ranking"]).cohort
    assert (ranking.users, ranking.eligible, ranking.min_events) == (5, 49, 2)


def test_long_histories_come_first_only_under_the_rule_of_older_runs(uneven):
    stored = {"methods": ["none"], "tasks": ["ranking"], "users": 2}
    old = job_for(EvaluationSpec(cohort="longest", **stored), uneven)
    assert sorted(old.cohort) == ["long1", "long2"]
    assert old.tested(dict.fromkeys(old.cohort)).min_events == 21
    assert sorted(job_for(EvaluationSpec(**stored), uneven).cohort) != ["long1", "long2"]


def test_a_file_of_ids_is_tested_whole_and_the_rest_are_reported(uneven, tmp_path):
    ids = [f"u{n}" for n in range(25)]
    path = tmp_path / "ids.csv"
    path.write_text("plan,user\n" + "".join(f"free,{u}\n" for u in [*ids, "u0", "nobody", "lone"]))
    spec = EvaluationSpec(cohort=read_cohort(str(path)))
    assert f"--cohort {path}" in spec.command("d")
    assert EvaluationSpec.model_validate(spec.model_dump(mode="json")) == spec
    summary = summary_of(uneven, cohort=spec.cohort, tasks=["ranking"])
    assert "25 of the 25 users with 2 or more events in ids.csv" in summary.verdict
    assert any("2 of its ids, such as 'nobody'" in note for note in summary.notes)


def test_a_bad_cohort_is_refused_with_its_cause(uneven, tmp_path):
    (tmp_path / "empty.txt").write_text("user\n\n")
    with pytest.raises(TraitscopeError, match="holds no user ids"):
        UserList.read(tmp_path / "empty.txt")
    with pytest.raises(TraitscopeError, match=r"not qualified, everyone, .* or a file"):
        read_cohort("everybody")
    with pytest.raises(TraitscopeError, match="No id in the list, such as 'x'"):
        summary_of(uneven, cohort=["x"])
