import json
import sys

import pytest

from core.domain import RunStopped, TraitscopeError, latest_events
from core.experiments.evaluation.spec import EvaluationSpec
from core.runs.context import RunContext
from core.runs.methods.own_methods import add_profile_file, load_function
from core.runs.scoring.results import records
from tests.doubles.agents import Agent, carry_out, job_for, row

SMALL = {"tasks": ["ranking"], "users": 6, "runs": 1}


@pytest.fixture
def context(small):
    engine = Agent(small)
    return RunContext(small, shared=lambda *_: engine)


def test_a_function_sees_the_window_and_may_skip_users(small):
    seen = {}

    def every_other(user, window):
        assert user not in seen
        seen[user] = window
        return None if len(seen) % 2 else ["Loves Fantasy", "Avoids Horror"]

    job = job_for(EvaluationSpec(methods=["none", every_other], users=6, runs=1), small)
    summary, units = carry_out(job)
    name = job.spec.methods[1]
    assert all(
        tuple(latest_events(w)) == small.history(user).window(15) for user, w in seen.items()
    )
    assert any(event.standout for window in seen.values() for event in window)
    assert row(summary.results, method=name, metric="hr@3").users == 3
    assert {p.users for p in summary.pairs if name in (p.method, p.other)} == {3}
    assert any(note.startswith(f"{name} lacks 3 of 6 users") for note in summary.notes)
    used = [r.profile for unit in units.values() for r in records(unit) if r.method == name]
    assert [t.text for t in job.context.store.find(used[0]).traits] == [
        "Loves Fantasy",
        "Avoids Horror",
    ]


def test_a_spec_never_loads_code(small, tmp_path, monkeypatch):
    (tmp_path / "my_profiles.py").write_text("def write(user, window):\n    return 'Loves tea'\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    job = job_for(EvaluationSpec.model_validate({"methods": ["my_profiles:write"]} | SMALL), small)
    with pytest.raises(RunStopped, match="only from the command line"):
        carry_out(job)
    assert "my_profiles" not in sys.modules
    load_function("my_profiles:write")
    assert row(carry_out(job)[0].results, method="my_profiles:write", metric="hr@3").users == 6
    with pytest.raises(TraitscopeError, match="no function named 'read'"):
        load_function("my_profiles:read")
    with pytest.raises(TraitscopeError, match="No module named 'elsewhere'"):
        load_function("elsewhere:write")


def test_a_function_that_fails_is_named(small):
    def divides(user, window):
        return 1 / 0

    def counts(user, window):
        return len(window)

    for function, message in ((divides, "divides' failed on user"), (counts, "not int")):
        with pytest.raises(TraitscopeError, match=message):
            carry_out(job_for(EvaluationSpec(methods=[function], **SMALL), small))


def test_a_files_users_are_drawn_first(small, context, tmp_path):
    path = tmp_path / "mine.jsonl"
    lines = ({"user": user, "text": "Loves Fantasy"} for user in ("u7", "u21", "u33", "stranger"))
    path.write_text("\n".join(map(json.dumps, lines)))
    with pytest.warns(UserWarning, match="1 of 4 rows .* 'stranger'"):
        spec = EvaluationSpec(methods=["none", add_profile_file(context, path)], **SMALL)
    summary, _ = carry_out(job_for(spec, small, context=context))
    users = {r.method: r.users for r in summary.results}
    assert (users["mine"], users["none"]) == (3, 6)


def test_a_changed_file_leaves_the_earlier_set_alone(small, context, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("user,text\nu1,Loves tea\n")
    assert add_profile_file(context, path) == add_profile_file(context, path) == "mine"
    path.write_text("user,text\nu1,Hates tea\n")
    with pytest.warns(match="mine.csv is called 'mine-"):
        assert add_profile_file(context, path).startswith("mine-")
    assert context.store.member(small.fingerprint, "mine", "u1").traits[0].text == "Loves tea"
    with pytest.warns(match="since 'apg' is taken"):
        assert add_profile_file(context, path.rename(tmp_path / "apg.csv")).startswith("apg-")
    path.write_text("user,text\nnobody,Loves tea\n")
    with pytest.raises(TraitscopeError, match="no profile text for any user"):
        add_profile_file(context, path)
