import json
import weakref
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon

from core.datasets import from_frames
from core.domain import TraitscopeError, Unavailable, UnknownChoice
from core.experiments.evaluation.by_user import MOST_DOTS, UserScores, users_figure
from core.experiments.evaluation.spec import EvaluationSpec
from core.experiments.evaluation.two_runs import gaps_sentence, run_gaps
from core.llm import Limits
from core.profiles import ProfileSettings
from core.runs.scoring.figures import scores_figure
from core.runs.scoring.results import EvaluationSummary, EvaluationUnit, records
from core.runs.scoring.scores import tally
from core.runs.scoring.tables import score_table, tables_by_test
from core.tasks import make_instance, rating_bin, score
from tests.doubles.agents import Garbles, carry_out, job_for, row
from tests.doubles.server import Say, ScriptedServer
from tests.laid_out import printed_sections

SPEC = EvaluationSpec(methods=["none"], users=8, runs=3)


@pytest.fixture(scope="module")
def done(small):
    return carry_out(job_for(SPEC, small))


def decisions(units, method, setting):
    every = (record for unit in units.values() for record in records(unit))
    return [r for r in every if (r.method, r.setting.label) == (method, setting)]


def test_every_method_and_metric_has_an_interval_and_an_engine(done):
    summary = json.loads(json.dumps(done[0].to_json(), allow_nan=False))
    assert len(summary["results"]) == 5 * 9
    assert {r["method"]: r["engine"] for r in summary["results"]} == {
        "none": "double"
    } | dict.fromkeys(("chance", "popularity", "item-knn", "tuned"), "reference")
    assert all(r["low"] <= r["mean"] <= r["high"] and r["users"] for r in summary["results"])
    assert len(summary["pairs"]) == 10 * 9


def test_the_results_follow_from_the_stored_decisions(done, small):
    summary, units = done
    ranked = [score(r.instance, r.decision)["ndcg@10"] for r in decisions(units, "none", "ranking")]
    rated = decisions(units, "item-knn", "rating")
    true, said = np.array(
        [(r.instance.ratings[item], x) for r in rated for item, x in r.decision.ratings.items()]
    ).T
    bins = [
        np.bincount([rating_bin(x, small.scale) for x in xs], minlength=5) for xs in (true, said)
    ]
    for method, metric, expected in (
        ("none", "ndcg@10", np.mean(ranked)),
        ("item-knn", "rmse", np.sqrt(np.mean((true - said) ** 2))),
        ("item-knn", "js_distance", jensenshannon(*bins)),
    ):
        found = row(summary.results, method=method, metric=metric).mean
        assert found == pytest.approx(expected, abs=1e-6)
    counts = np.array(row(summary.ratings.methods, method="item-knn").counts)
    assert (counts.sum(axis=1) == bins[0]).all()


def test_records_give_back_the_instances_that_every_method_saw(done, small):
    user, unit = next(iter(done[1].items()))
    stored = list(records(json.loads(json.dumps(unit.to_json())), small))
    assert len(stored) == 5 * 5 * 3
    for record in stored:
        task, picks, run = record.setting.task, record.setting.picks, record.instance.run
        assert record.instance == make_instance(small, user, task, run=run, picks=picks)


def test_units_and_the_summary_are_read_back_as_they_were_stored(small):
    summary, units = carry_out(job_for(SPEC.model_copy(update={"users": 2}), small, Garbles))
    for model, made in [(EvaluationSummary, summary), (EvaluationUnit, units.popitem()[1])]:
        stored = json.dumps(made.to_json())
        assert json.dumps(model.model_validate_json(stored).to_json()) == stored
    with pytest.raises(TraitscopeError, match="newer Traitscope"):
        list(records({"format": 2, "user": "u1", "plays": "in another form"}))


def test_order_and_interruption_change_nothing(done, small):
    job = job_for(SPEC, small)
    backwards = {user: job.work(user) for user in reversed(job.units({}))}
    assert job.summarise(backwards) == done[0]
    part = job.summarise(dict(list(backwards.items())[:1]))
    assert "These results cover 1 of the 8 users." in part.notes
    assert json.dumps(part.to_json(), allow_nan=False)
    assert printed_sections(SPEC, part, ("Scores", "Is the gap real?", "Ratings"))


def test_a_summary_keeps_no_units(done, small):
    given, held = [], []

    class Copies(dict):
        def values(self):
            for unit in super().values():
                given.append(weakref.ref(copy := unit.model_copy()))
                held.append(sum(earlier() is not None for earlier in given))
                yield copy

    assert job_for(SPEC, small).summarise(Copies(done[1])) == done[0]
    assert 1 <= max(held) <= 2


def test_a_crowd_is_drawn_from_worst_to_best_with_everyones_median():
    class Crowd(UserScores):
        def scores(self, key):
            return pd.Series(np.linspace(0, 1, 3001) ** 2, index=map(str, range(3001)))

    figure = users_figure(Crowd({}, "ndcg@5", {"APG4RecSim": SimpleNamespace(method="apg")}))
    users = [user for user, *_ in figure.data[0].customdata]
    assert (len(users), users[0], users[-1]) == (MOST_DOTS, "0", "3000")
    assert figure.layout.shapes[0].x0 == 0.25


def test_unusable_replies_score_worst_and_are_counted(small):
    summary, units = carry_out(job_for(SPEC, small, Garbles))
    made = decisions(units, "none", "overlap@5:10")
    found = row(summary.results, method="none", metric="overlap@5:10")
    assert 0 < found.invalid == sum(r.decision.invalid == "garbled" for r in made)
    assert found.mean < found.valid_mean
    assert row(summary.results, method="chance", metric="rmse").invalid == 0
    assert any("replies were unusable" in note for note in summary.notes)
    table = score_table(tables_by_test(summary)[0].rows).set_index("method")
    assert table.loc["none, valid only", "overlap@5:10"] == f"{found.valid_mean:.1%}"


def test_users_take_part_where_their_history_allows(tmp_path):
    lengths = {"long": 30, "middling": 12, "short": 3, "lone": 1}
    rows = [(u, f"{u}{n}", 1e9 + n) for u, length in lengths.items() for n in range(length)]
    dataset = from_frames(
        pd.DataFrame(rows, columns=["user", "item", "time"]), folder=tmp_path / "d"
    )
    summary, _ = carry_out(job_for(SPEC.model_copy(update={"cohort": "everyone"}), dataset))
    assert set(score_table(summary.results)["overlap@5:10"]) == {"unavailable"}
    figure = scores_figure(summary.results, ["overlap@3:10", "overlap@5:10"])
    assert [note.xref for note in figure.layout.annotations if "Unavailable" in note.text] == [
        "x2 domain"
    ]
    users = {r.metric: r.users for r in summary.results}
    assert [users[f"overlap@{picks}:10"] for picks in (1, 3, 5)] == [3, 2, 1]
    assert "rmse" not in users and summary.to_json()["ratings"] == {}
    assert "8 users were asked for; only 3 could take part." in summary.notes
    with pytest.raises(Unavailable, match="no ratings"):
        job_for(EvaluationSpec(tasks=["rating"]), dataset)


def test_unknown_names_list_the_valid_ones(small):
    with pytest.raises(UnknownChoice, match=r"'apgg'.*item-knn"):
        job_for(EvaluationSpec(methods=["apgg"]), small)
    with pytest.raises(UnknownChoice, match=r"'hard'.*matched"):
        EvaluationSpec(negatives="hard")
    with pytest.raises(UnknownChoice, match=r"'sorting'.*ranking"):
        EvaluationSpec(tasks=["sorting"])


def test_profiles_follow_the_seed_and_are_rebuilt_only_on_request(small):
    assert EvaluationSpec(seed=4, profile=ProfileSettings(window=5)).profile.seed == 4
    apart = EvaluationSpec(seed=4, profile=ProfileSettings(seed=0))
    assert EvaluationSpec.model_validate(apart.model_dump(mode="json")) == apart
    assert "--seed 4 --profile-seed 0" in apart.command("small")
    for rebuild, profiles in ((False, 1), (True, 3)):
        spec = EvaluationSpec(methods=["semantic"], users=1, runs=3, rebuild=rebuild)
        [unit] = carry_out(job_for(spec, small))[1].values()
        assert len(unit.profiles) == profiles


def test_two_runs_are_paired_on_the_users_that_they_share(done, small):
    niche = SPEC.model_copy(update={"users": 30, "negatives": "niche"})
    wide = tally(carry_out(job_for(niche, small))[1].values())
    popular = SPEC.model_copy(update={"users": 20, "negatives": "popular"})
    narrow = tally(carry_out(job_for(popular, small))[1].values())
    gaps = run_gaps(wide, narrow, "overlap@3:10", same_data=True)
    gap = row(gaps, method="popularity")
    assert (gap.paired, gap.users, gap.real) == (True, 20, True)
    assert gap.gap == pytest.approx(gap.mean - gap.other_mean, abs=1e-5)
    assert not row(gaps, method="chance").real and "really differ" in gaps_sentence(gaps)
    assert not run_gaps(wide, narrow, "rmse", same_data=False)[0].paired
    users = UserScores.of(tally(done[1].values()), "hr@3", several=False)
    expected = row(done[0].results, method="none", metric="hr@3").mean
    assert users.scores(users.keys["No profile"]).mean() == pytest.approx(expected, abs=1e-6)


def test_a_paid_run_keeps_to_its_estimate_and_resumes_without_paying_twice(workspace):
    with ScriptedServer() as server:
        spec = EvaluationSpec(
            methods=["none", "semantic", "apg", "swapped"],
            tasks=["ranking"],
            users=2,
            runs=2,
            engines=[server.spec()],
            profile=ProfileSettings(max_traits=2, probes=1, rule="any-change"),
        )
        expected = workspace.estimate(spec, "planted")
        stopped = workspace.run(spec, "planted", limits=Limits(max_calls=10))
        run = workspace.resume(stopped.id, limits=Limits(no_cap=True))
        assert (stopped.status, run.status) == ("stopped", "finished")
        assert len(server.requests) == run.usage["calls"] == expected.calls
    assert row(run.results, method="apg", metric="hr@3")["engine"] == server.spec().name
    for unit in workspace.runs.units(run.id).values():
        assert (len(unit["profiles"]), len(unit["policies"]), len(unit["calls"])) == (3, 2, 8)
        assert all(len(r.decision.steps) == 4 for r in records(unit) if r.method == "apg")


def test_a_profile_that_cannot_be_built_counts_against_its_method(workspace):
    with ScriptedServer() as server:
        server.rule = lambda seen: Say("junk") if seen.purpose == "extract" else None
        spec = EvaluationSpec(tasks=["ranking"], users=2, runs=2, engines=[server.spec()])
        run = workspace.run(spec, "planted")
    found = row(run.results, method="apg", metric="hr@3")
    assert (run.status, found["mean"], found["invalid"], found["valid_mean"]) == (
        "finished",
        0,
        4,
        None,
    )
    assert row(run.results, method="none", metric="hr@3")["invalid"] == 0
