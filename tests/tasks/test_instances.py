import numpy as np
import pandas as pd
import pytest

from core.datasets import from_frames
from core.domain import TraitscopeError, Unavailable, UnknownChoice
from core.tasks import SAMPLERS, make_instance, qualifying, settings_for, visible_fields


def ids(instance):
    return [item.id for item in instance.question.candidates]


def negatives_of(dataset, sampler, users=30):
    drawn = []
    for user in dataset.user_ids(range(users)):
        instance = make_instance(dataset, user, "ranking", negatives=sampler)
        drawn += dataset.positions_of(i for i in ids(instance) if i not in instance.positives)
    return drawn


@pytest.fixture
def tiny(tmp_path):
    """Twelve items and no ratings. `all` touched ten of them, `few` three and `one` one."""
    touched = {"all": range(10), "few": range(9, 12), "one": [0]}
    rows = [(user, f"i{n}", 1e9 + n) for user, items in touched.items() for n in items]
    return from_frames(pd.DataFrame(rows, columns=["user", "item", "time"]), folder=tmp_path / "d")


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_positives_are_held_out_and_negatives_untouched(small, sampler):
    for user in small.user_ids(range(10)):
        history = small.history(user)
        instance = make_instance(small, user, "discrimination", negatives=sampler)
        touched = {event.item.id for event in (*history.train, *history.held_out)}
        assert len(set(ids(instance))) == 10
        assert set(ids(instance)) & touched == set(instance.positives)
        assert set(instance.positives) <= {event.item.id for event in history.held_out}


def test_the_seed_and_the_run_decide_the_instance(small):
    first = make_instance(small, "u1", "ranking")
    assert make_instance(small, "u1", "ranking") == first
    assert ids(make_instance(small, "u1", "ranking", run=1)) != ids(first)
    assert ids(make_instance(small, "u1", "ranking", seed=1)) != ids(first)


def test_conditions_differ_in_one_thing(small):
    plain = make_instance(small, "u1", "discrimination")
    assert (
        make_instance(small, "u1", "discrimination", negatives="niche").positives == plain.positives
    )
    assert ids(make_instance(small, "u1", "discrimination", fields=["title"])) == ids(plain)


def test_the_positive_lands_in_every_place(small):
    instances = (make_instance(small, "u1", "ranking", run=run) for run in range(100))
    assert {ids(i).index(i.positives[0]) for i in instances} == set(range(10))


def test_the_samplers_order_by_popularity(small):
    niche, uniform, popular = (
        small.popularity[negatives_of(small, name)] for name in ("niche", "uniform", "popular")
    )
    assert niche.max() <= np.median(small.popularity) + 1
    assert niche.mean() < uniform.mean() < popular.mean()


def test_content_is_shown_and_statistics_are_not(small):
    assert visible_fields(small, "ranking") == ("title", "categories", "year", "brand")
    assert "rating" in visible_fields(small, "rating")
    shown = make_instance(small, "u1", "ranking", hide_titles=True).question.candidates
    assert all(
        i.categories and (i.title, i.rating, i.popularity) == ("", None, None) for i in shown
    )
    with pytest.raises(UnknownChoice, match="price"):
        visible_fields(small, "ranking", ["price"])


def test_rating_takes_up_to_ten_held_out_items_with_their_ratings(small):
    held_out = {event.item.id: event.rating for event in small.history("u1").held_out}
    instance = make_instance(small, "u1", "rating")
    assert len(instance.ratings) == min(10, len(held_out))
    assert instance.ratings.items() <= held_out.items()


@pytest.mark.parametrize(
    ("user", "task", "reason"),
    [
        ("one", "ranking", "only one event"),
        ("few", "discrimination", "It takes 11 events"),
        ("all", "ranking", "offers only 2"),
        ("few", "rating", "has no ratings"),
    ],
)
def test_too_little_data_is_explained(tiny, user, task, reason):
    with pytest.raises(Unavailable, match=reason):
        make_instance(tiny, user, task)


def test_a_sampler_finds_the_last_untouched_items(tiny):
    for sampler in ("uniform", "matched"):
        assert len(set(ids(make_instance(tiny, "few", "ranking", negatives=sampler)))) == 10


def test_settings_and_who_qualifies(tiny):
    assert [s.label for s in settings_for(["rating", "ranking"])] == ["ranking", "rating"]
    assert qualifying(tiny) == {
        "overlap@1:10": 1,  # `all` has too few items left to be offered
        "overlap@3:10": 0,
        "overlap@5:10": 0,
        "ranking": 1,
    }
    with pytest.raises(TraitscopeError, match="choose 1 to 9"):
        make_instance(tiny, "all", "discrimination", picks=10)
