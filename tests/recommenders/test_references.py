from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from core.datasets import from_frames
from core.domain import Unavailable
from core.experiments.evaluation.spec import EvaluationSpec
from core.recommenders.references import FREE_REFERENCES, position_biased, reference_decision
from core.runs.cohort import draw_cohort
from core.runs.context import RunContext
from core.runs.methods.agents import Agents
from core.runs.scoring.results import records
from core.tasks import make_instance
from tests.doubles.agents import carry_out, job_for, row


def test_item_knn_ranks_by_summed_cosine(small):
    users, items, _ = small.training_events()
    seen = np.zeros((small.n_items, small.n_users))
    seen[items, users] = 1
    appeal = cosine_similarity(seen)[:, small.item_positions("u1")[0]].sum(axis=1)
    for run in range(5):
        question = make_instance(small, "u1", "ranking", run=run).question
        order = reference_decision(small, "item-knn", "u1", question).items
        assert (np.diff(appeal[small.positions_of(order)]) <= 1e-9).all()


def test_rating_references_worked_by_hand(tmp_path):
    given = {"ann": [5, 5, 4, 4, 1], "bob": [3, 3, 2, 2, 3, 2, 5]}
    rows = [(u, f"i{n}", r, 1e9 + n) for u, rated in given.items() for n, r in enumerate(rated)]
    events = pd.DataFrame(rows, columns=["user", "item", "rating", "time"])
    dataset = from_frames(events, folder=tmp_path / "d")
    question = make_instance(dataset, "ann", "rating").question
    # Only bob's 3 counts towards i4's mean, and ann rates one above the means.
    assert reference_decision(dataset, "popularity", "ann", question).ratings == {"i4": 3}
    assert reference_decision(dataset, "item-knn", "ann", question).ratings == {"i4": 4}


@pytest.mark.parametrize("name", FREE_REFERENCES)
def test_the_free_references_ignore_position(small, name):
    question = make_instance(small, "u1", "ranking", negatives="niche").question
    turned = replace(question, candidates=question.candidates[::-1])
    first, second = (reference_decision(small, name, "u1", q) for q in (question, turned))
    assert first == second


def test_the_position_bonus_decides_between_near_equals_only(small):
    question = make_instance(small, "u1", "ranking").question
    ids = [item.id for item in question.candidates]
    fair = dict.fromkeys(ids, 0.0) | {ids[-1]: 10.0, ids[5]: 0.1}
    assert position_biased(question, fair).items == (ids[-1], *ids[:-1])


def test_swapped_reads_another_users_profile_on_a_page_as_in_a_run(small):
    job = job_for(EvaluationSpec(methods=["swapped"], tasks=["ranking"], users=3, runs=1), small)
    for user, unit in carry_out(job)[1].items():
        [swapped] = (record for record in records(unit) if record.method == "swapped")
        assert (
            job.context.store.find(swapped.profile).user
            == Agents(job.context).partner(user)
            != user
        )
        assert swapped.profile in unit.profiles


def test_item_knn_refuses_a_part_of_the_data(small, tmp_path):
    part = small.subset(["u1", "u2"], tmp_path / "part")
    instance = make_instance(part, "u1", "ranking", negatives="uniform")
    with pytest.raises(Unavailable, match="only a part"):
        Agents(RunContext(part)).decide("item-knn", instance)


def test_matched_negatives_leave_popularity_at_chance(movielens):
    found = {}
    for sampler in ("uniform", "matched"):
        spec = EvaluationSpec(
            methods=[], tasks=["discrimination"], users=100, runs=2, negatives=sampler
        )
        summary, _ = carry_out(job_for(spec, movielens))
        found[sampler] = row(summary.results, method="popularity", metric="overlap@3:10").mean
    assert found["uniform"] > 0.6
    assert found["matched"] == pytest.approx(0.3, abs=0.04)


def test_a_cohort_starts_with_users_who_qualify_for_everything(movielens):
    everyone = draw_cohort(movielens, 10_000)
    held_out = [min(5, len(movielens.item_positions(user)[1])) for user in everyone]
    assert len(set(everyone)) == movielens.n_users
    assert held_out == sorted(held_out, reverse=True) and held_out[-1] < 5
    assert draw_cohort(movielens, 20) == everyone[:20] != draw_cohort(movielens, 20, seed=1)
    with pytest.raises(Unavailable, match="5000 training events"):
        draw_cohort(movielens, 5, min_train=5000)
