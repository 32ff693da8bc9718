import json

import pytest

from core.domain import TraitscopeError
from core.experiments.audit.checks import CHECKS
from core.experiments.audit.spec import AuditSpec
from core.profiles import ProfileSettings
from core.workspace.transfer.profiles import import_profiles
from tests.doubles.judges import records
from tests.doubles.server import Say, ScriptedServer

QUICK = {"tasks": ("ranking",), "profile": ProfileSettings(probes=2, max_probes=2, placebo_runs=2)}


@pytest.fixture
def data(workspace, films):
    return workspace.datasets.install(films.folder, "films")


def test_an_imported_set_is_audited_worst_first_and_left_as_it_was(workspace, data, tmp_path):
    texts = "Loves comedies. Loves horror films. Is probably a teenager."
    (tmp_path / "mine.csv").write_text(f"user,text\nana,{texts}\n")
    import_profiles(workspace, tmp_path / "mine.csv", "mine", "films")
    found = workspace.run(AuditSpec(method="mine"), data).summary
    worst = [trait["flags"][0]["check"] for trait in found["traits"] if trait["flags"]]
    assert worst == ["sensitive", "history"]
    assert found["verdict"].startswith("1 of 1 profile says something that may be wrong. Of 3")
    assert "traits, 2 may be wrong" in found["verdict"]
    assert set(found["skipped"]) == {"unstable", "one-pass", "common"}
    assert workspace.profiles.policy_of(found["traits"][0]["profile"], "ranking") is None


def test_every_rate_names_its_engine_and_has_an_interval(workspace, small):
    data = workspace.datasets.install(small.folder, "small")
    run = workspace.run(AuditSpec(users=10, seeds=1, **QUICK), data)
    assert [row["metric"] for row in run.results] == list(CHECKS)
    for row in run.results:
        assert row["engine"].startswith("embedded")
        assert row["low"] <= row["mean"] <= row["high"]
        assert row["mean"] == pytest.approx(row["flagged"] / len(run.summary["traits"]), abs=1e-4)
    assert (
        f"Tested on 10 of the {run.summary['cohort']['eligible']} users" in run.summary["verdict"]
    )
    json.dumps(run.summary, allow_nan=False)


def test_a_models_audit_is_estimated_and_its_unusable_replies_are_shown(workspace, data):
    with ScriptedServer() as server:
        spec = AuditSpec(users=1, seeds=1, engine=server.spec(), **QUICK)
        most = workspace.estimate(spec, data).most_calls
        run = workspace.run(spec, data)
        assert run.status == "finished"
        assert 0 < run.usage["calls"] <= most
        assert workspace.estimate(spec, data).most_calls == 0
        windows = []

        def junk_for_one_user(seen):
            if seen.purpose == "extract":
                windows.append({event["title"] for event in records(seen, "e")})
                return Say("junk") if windows[-1] == windows[0] else None
            return None

        server.rule = junk_for_one_user
        run = workspace.run(spec.model_copy(update={"users": 3, "seeds": 0}), data)
    assert len(run.summary["unbuilt"]) == 1
    assert "Unusable replies left 1 more" in run.summary["verdict"]


def test_a_model_can_test_the_effects_of_an_imported_set(workspace, data, tmp_path):
    (tmp_path / "mine.csv").write_text("user,text\nana,Loves comedies\n")
    import_profiles(workspace, tmp_path / "mine.csv", "mine", "films")
    with ScriptedServer() as server:
        spec = AuditSpec(method="mine", engine=server.spec(), **QUICK)
        most = workspace.estimate(spec, data).most_calls
        assert 0 < workspace.run(spec, data).usage["calls"] <= most


def test_a_method_with_no_traits_is_refused(workspace, data):
    with pytest.raises(TraitscopeError, match="no traits"):
        workspace.run(AuditSpec(method="none"), data)
