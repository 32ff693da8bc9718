"""The split, the statistics and the look-ups of a stored dataset."""

import shutil

import pandas as pd
import pytest

from core.datasets import Dataset
from core.datasets.card import card_of
from core.domain import TraitscopeError
from tests.datasets.logs import counted, events_of, item


def log(*histories):
    rows = [(f"u{n}", i) for n, items in enumerate(histories) for i in items]
    return pd.DataFrame(rows, columns=["user", "item"])


def test_statistics_and_the_card_come_from_training_events(load):
    dataset = load(log("abcde", "ea").assign(rating=[1, 2, 3, 4, 5, 2, 5]))
    assert [len(dataset.history(user).held_out) for user in ("u0", "u1")] == [1, 1]
    assert [(item(dataset, i).popularity, item(dataset, i).rating) for i in "ae"] == [
        (1, 1),
        (1, 2),
    ]
    assert dataset.mean_rating == 2.4
    card = card_of(dataset)
    assert card.ratings["events"].tolist() == [1, 2, 1, 1, 0]
    assert card.lengths.values.tolist() == [["2–4", "2+", 1], ["5–9", "5+", 1]]
    assert card.head_share == pytest.approx(0.2)


def test_tied_times_are_ordered_by_neither_file_order_nor_id(load):
    tied = log("abcdefghij").assign(time=1_600_000_000)
    forward, backward = load(tied), load(tied[::-1])
    assert forward.fingerprint == backward.fingerprint
    order = "".join(event.item.id for event in events_of(forward, "u0"))
    assert order not in ("abcdefghij", "jihgfedcba")


def test_minimums_are_applied_until_both_hold(load):
    dataset = load(log("ab", "ab", "bc", "cd"), min_user_events=2, min_item_events=2)
    assert (dataset.user_ids(range(dataset.n_users)), dataset.n_items) == (["u0", "u1"], 2)
    assert counted(dataset, "fewer than 2") == 4


def test_a_sample_of_users_follows_its_seed(load):
    many = log(*["ab"] * 60)
    first, again, other = (load(many, sample_users=5, seed=seed) for seed in (1, 1, 2))
    assert first.n_users == 5 and counted(first, "not in the sample") == 110
    assert first.fingerprint == again.fingerprint != other.fingerprint


def test_users_are_found_by_any_part_of_their_id(load):
    dataset = load("user,item\nAb10,x\nab2,x\nab,x\nzab7,y\n")
    assert list(dataset.search_users("ab")["user"]) == ["ab", "Ab10", "ab2"]
    assert list(dataset.search_users("B7")["user"]) == ["zab7"]
    assert dataset.positions_of(["y", "x"]) == [1, 0]


def test_a_subset_keeps_histories_statistics_and_fingerprint(load, tmp_path):
    dataset = load(log("abc", "cb", "ad").assign(review=["1", "", "3", "4", "", "6", "7"]))
    part = dataset.subset(["u2", "u0"], tmp_path / "part")
    assert (part.partial, part.n_users, part.fingerprint) == (True, 2, dataset.fingerprint)
    assert all(part.history(user) == dataset.history(user) for user in ("u0", "u2"))


def test_a_lost_index_is_rebuilt_and_lost_data_is_explained(small, tmp_path):
    copy = shutil.copytree(small.folder, tmp_path / "a", ignore=shutil.ignore_patterns("index*"))
    user = small.user_ids([3])[0]
    assert Dataset.open(copy, name="a").history(user) == small.history(user)
    broken = shutil.copytree(
        copy, tmp_path / "b", ignore=shutil.ignore_patterns("index*", "events*")
    )
    with pytest.raises(TraitscopeError, match="damaged"):
        Dataset.open(broken, name="b")
