import numpy as np
import pandas as pd
import pytest

from benchmarks.fair_test import overlaps
from core.datasets import from_frames
from core.domain import Unavailable
from core.runs.cohort import draw_cohort
from core.tasks import make_instance

DAY = 86_400


def log(folder, times=True):
    """User n is active on day n alone, and chooses 15 items that nobody else does."""
    rows = [(f"u{n}", f"i{n}-{k}", 1e9 + n * DAY + k) for n in range(120) for k in range(15)]
    events = pd.DataFrame(rows, columns=["user", "item", "time"])
    return from_frames(events if times else events[["user", "item"]], folder=folder)


def choosers(dataset, user, task="discrimination", run=0):
    instance = make_instance(dataset, user, task, run=run, negatives="contemporary")
    others = [item.id for item in instance.question.candidates if item.id not in instance.positives]
    return [int(item[1:].partition("-")[0]) for item in others], others


@pytest.fixture(scope="module")
def daily(tmp_path_factory):
    return log(tmp_path_factory.mktemp("daily") / "data")


def test_negatives_are_the_held_out_choices_of_the_nearest_people(daily):
    for run in range(10):
        people, items = choosers(daily, "u60", run=run)
        assert all(0 < abs(person - 60) <= 11 for person in people)
        assert not daily.popularity[daily.positions_of(items)].any()


def test_each_person_gives_as_many_items_as_there_are_positives(daily):
    assert sorted(np.unique(choosers(daily, "u60")[0], return_counts=True)[1]) == [1, 3, 3]
    assert len(set(choosers(daily, "u60", "ranking")[0])) == 9


def test_without_times_anybody_may_be_drawn(tmp_path):
    dataset = log(tmp_path / "data", times=False)
    people = {person for run in range(10) for person in choosers(dataset, "u60", run=run)[0]}
    assert min(people) < 30 < 90 < max(people)


def test_two_people_are_enough(tmp_path):
    rows = [(user, f"{user}{k}", 1e9 + k) for user in "ab" for k in range(10)]
    dataset = from_frames(pd.DataFrame(rows, columns=["user", "item", "time"]), folder=tmp_path)
    instance = make_instance(dataset, "a", "ranking", negatives="contemporary")
    assert sum(item.id[0] == "b" for item in instance.question.candidates) == 9


def test_a_part_of_a_dataset_refuses_rather_than_draw_other_negatives(daily, tmp_path):
    with pytest.raises(Unavailable, match="only those of a run file"):
        choosers(daily.subset([f"u{n}" for n in range(50)], tmp_path / "part"), "u1")


def test_on_movielens_nothing_but_the_person_gives_the_real_items_away(movielens):
    scores = overlaps(movielens, draw_cohort(movielens, 200), 5, "contemporary", None)
    assert {name: mine.mean() for name, mine in scores.items()} == pytest.approx(
        dict.fromkeys(scores, 0.3), abs=0.04
    )
