import json

import pytest

from core.domain import Decision, TraitscopeError, UnknownChoice
from core.engines.embedded import EmbeddedEngine
from core.experiments.evaluation.published import published, published_table
from core.experiments.studies.designs import STUDIES
from core.experiments.studies.recorded import recorded_position
from core.experiments.studies.spec import StudySpec
from core.experiments.studies.tables import priors_table
from core.reports.stored import run_report
from core.runs.context import RunContext
from core.runs.scoring.results import records
from tests.doubles.agents import (
    Agent,
    FavoursEarly,
    FavoursEnds,
    FollowsPopularity,
    carry_out,
    job_for,
    row,
)
from tests.laid_out import printed_sections


@pytest.fixture(scope="module")
def context(small):
    engine = EmbeddedEngine(small, embeddings=False)
    return RunContext(small, shared=lambda *_: engine)


def studied(name, dataset, agent=Agent, context=None, **fields):
    spec = StudySpec(study=name, **{"methods": ["none"], "users": 20, "runs": 2} | fields)
    return carry_out(job_for(spec, dataset, agent, context))


def flagged(summary):
    return {(r.method, r.effect) for r in summary.findings if r.flagged}


@pytest.mark.parametrize(
    ("agent", "effects"),
    [(Agent, []), (FavoursEarly, ["first minus last"]), (FavoursEnds, ["ends minus middle"])],
)
def test_position_flags_a_biased_agent_and_not_a_fair_one(small, agent, effects):
    summary, _ = studied("position", small, agent)
    found = flagged(summary)
    assert [effect for method, effect in found if method == "none"] == effects
    assert ("position-biased", "first minus last") in found
    assert {method for method, _ in found} <= {"none", "position-biased"}
    assert ("is swayed by position" in summary.verdict) == bool(effects)


def test_position_moves_the_positive_and_nothing_else(small):
    [unit] = studied("position", small, users=1, runs=1)[1].values()
    others = set()
    for record in records(unit):
        ids = [item.id for item in record.instance.question.candidates]
        assert ids.pop(int(record.condition) - 1) == record.instance.positives[0]
        others.add(tuple(ids))
    assert len(others) == 1


@pytest.mark.parametrize(("agent", "follows"), [(Agent, False), (FollowsPopularity, True)])
def test_popularity_flags_an_agent_that_follows_it(movielens, agent, follows):
    summary, _ = studied("popularity", movielens, agent)
    assert (("none", "lean") in flagged(summary)) == follows
    assert ("popularity", "lean") in flagged(summary)
    assert row(summary.findings, method="none", effect="uniform minus matched").real == follows
    assert ("“No profile” lean to popular" in summary.verdict) == follows


def test_history_varies_the_window_on_one_cohort(small, context):
    summary, units = studied("history", small, context=context, methods=["semantic"], users=3)
    assert {r.users for r in summary.results} == {3}
    for unit in units.values():
        for record in (r for r in records(unit) if r.method == "semantic"):
            assert len(context.store.find(record.profile).window) == int(record.condition)


def test_passes_counts_repeats_once(small, context):
    summary, _ = studied("passes", small, context=context, methods=[], users=3)
    distinct, raw = (
        [r.mean for r in summary.results if r.metric == metric]
        for metric in ("distinct_traits", "raw_traits")
    )
    assert distinct == sorted(distinct) and 0 < distinct[0] < distinct[-1] < 0.7 * raw[-1]
    with pytest.raises(TraitscopeError, match="Only apg extracts"):
        studied("passes", small, methods=["recent"])


def test_priors_show_only_the_named_fields(small):
    summary, units = studied("priors", small, users=2, runs=1)
    for record in records(next(iter(units.values())), small):
        named = record.condition.partition("/")[0].split("+")
        item = record.instance.question.candidates[0]
        assert item == small.items([item.id])[item.id].showing(named)
    table = priors_table(summary.results)
    assert len(table) == 7 + 4 and "overlap@3:6 among equally popular items" in table


@pytest.mark.parametrize("name", STUDIES)
@pytest.mark.parametrize("users", [1, 2])
def test_every_study_summarises_and_draws_with_very_few_users(small, context, name, users):
    summary, _ = studied(name, small, context=context, methods=["semantic"], users=users, runs=1)
    assert json.dumps(summary.to_json(), allow_nan=False) and summary.verdict.endswith(".")
    wanted = {"engine", "method", "condition", "metric", "mean", "low", "high", "users", "invalid"}
    assert all(wanted <= result.keys() for result in summary.to_json()["results"])
    assert (summary.cohort.users, "unavailable" in summary.verdict) == (users, users == 1)
    titles = [one.title for one in printed_sections(StudySpec(study=name), summary, ["Answer"])]
    assert titles[:1] == ([STUDIES[name].question] if users == 2 else [])


def test_an_unknown_study_lists_the_known_ones(small):
    with pytest.raises(UnknownChoice, match=r"'order'.*position"):
        studied("order", small)


def test_published_figures_name_their_model_and_dataset():
    table = published_table(1, dataset="ml-1m").set_index("method")
    assert table.loc["apg", ["source", "model", "overlap@3:10"]].tolist() == [
        "published",
        "gpt-4o-mini",
        0.3955,
    ]
    assert len(published_table(5)) == 14
    assert set(published(3).metric) == {"rmse", "macro_js"}


def test_the_recorded_study_is_marked_and_holds_no_users_data(workspace, small):
    study = recorded_position()
    rows = [row for row in study.summary.results if row.method == "recent"]
    assert [row.condition for row in rows] == [str(place) for place in range(1, 11)]
    assert all(row.low is not None and row.engine.startswith("compatible:") for row in rows)
    assert '"user":' not in study.model_dump_json()

    workspace.datasets.install(small.folder, "small")
    run = workspace.run(StudySpec(methods=["recent"], users=2, runs=1), "small")
    report = run_report(workspace, run.id)
    assert f"recorded on {study.date}" in report and "no part of this run" in report
    assert study.commands[-1] in report


def test_rankings_that_repeat_the_listed_order_are_counted(small):
    class Copies(Agent):
        def decide(self, persona, question, *, repeat=""):
            return Decision(tuple(item.id for item in question.candidates), calls=("call",))

    summary, _ = studied("position", small, Copies, users=3, runs=1)
    assert "none on double: 30 of 30 usable rankings just repeat the order" in summary.notes[-1]
    assert "too few to tell whether position sways “No profile”" in summary.verdict
    assert "No position bias" not in summary.verdict
    summary, _ = studied("position", small, Copies, users=10, runs=1)
    assert summary.verdict.count("“No profile” is swayed") == 1
    assert "0.96 (the same for every user) higher" in summary.verdict
