import numpy as np
import pandas as pd
import pytest

from core.datasets import Dataset, from_frames
from core.datasets.item_vectors import learn_vectors
from core.datasets.storage import layout
from core.domain import TraitscopeError


def clubs(folder, last=lambda user: 30 + user % 2):
    """Three clubs, each choosing among ten items of its own. `last` is a user's held-out item."""
    rng = np.random.default_rng(0)
    rows = [
        (f"u{user}", item)
        for user in range(60)
        for item in [*(user % 3 * 10 + rng.permutation(10)[:4]), last(user)]
    ]
    items = pd.DataFrame({"item": range(32), "title": [f"Title {n}" for n in range(32)]})
    return from_frames(pd.DataFrame(rows, columns=["user", "item"]), items, folder=folder)


def test_items_that_the_same_people_chose_point_the_same_way(tmp_path):
    learnt = clubs(tmp_path / "d").item_vectors()
    club = np.array([int(title.split()[1]) // 10 for title in learnt.titles])
    cosines, together = learnt.vectors @ learnt.vectors.T, club[:, None] == club
    assert cosines[together].mean() > 0.4 and cosines[~together].max() < 0


def test_held_out_events_play_no_part(tmp_path):
    first = clubs(tmp_path / "a").item_vectors()
    second = clubs(tmp_path / "b", last=lambda user: 30 + (user % 3 == 0)).item_vectors()
    assert first.titles == second.titles and "Title 30" not in first.titles
    assert np.array_equal(first.vectors, second.vectors)


def test_they_are_learnt_once_with_progress(tmp_path):
    dataset, shares = clubs(tmp_path / "d"), []
    dataset.item_vectors(lambda share, words: shares.append(share))
    assert shares and shares == sorted(shares)
    again = Dataset.open(dataset.folder, name="d").item_vectors(lambda *told: pytest.fail("again"))
    assert np.array_equal(again.vectors, dataset.item_vectors().vectors)


def test_a_part_takes_them_along_and_lends_them_to_one_that_came_without(tmp_path):
    whole = clubs(tmp_path / "d")
    part, bare = (whole.subset([user], tmp_path / user) for user in ("u1", "u2"))
    (bare.folder / layout.VECTORS).unlink()
    assert bare.lacks_item_vectors and not bare.item_vectors().titles
    for carrier in (part, Dataset.join([bare, part], tmp_path / "joined")):
        assert np.array_equal(carrier.item_vectors().vectors, whole.item_vectors().vectors)


def test_a_damaged_file_is_named(tmp_path):
    dataset = clubs(tmp_path / "d")
    (dataset.folder / layout.VECTORS).write_bytes(b"not Parquet")
    with pytest.raises(TraitscopeError, match=layout.VECTORS):
        dataset.item_vectors()


@pytest.mark.parametrize("users, items", [([0], [0]), ([0, 1], [0, 1]), ([0, 0, 1, 1], [0, 1] * 2)])
def test_a_log_that_tells_no_items_apart_gives_zeros(users, items):
    _, vectors = learn_vectors(np.array(users), np.array(items))
    assert not vectors.any()
