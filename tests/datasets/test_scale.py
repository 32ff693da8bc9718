import pandas as pd
import pytest

from core.datasets import from_frames
from core.domain import Scale


def test_a_held_out_rating_changes_nothing_that_an_agent_knows(tmp_path):
    rows = [(user, f"i{n}", 1e9 + n, 1 + n % 5) for user in "ab" for n in range(10)]
    events = pd.DataFrame(rows, columns=["user", "item", "time", "rating"])
    plain = from_frames(events, folder=tmp_path / "plain")
    events.loc[19, "rating"] = 10
    odd = from_frames(events, folder=tmp_path / "odd")
    assert odd.scale == plain.scale == Scale(1, 5, 1)
    assert odd.description == plain.description
    assert odd.history("b").held_out[-1].rating == 10
    assert any("such as 10" in remark for remark in odd.report.remarks)


@pytest.mark.parametrize("held_out", [1, 2, 4])
@pytest.mark.parametrize(("trained", "scale"), [(4, Scale(1, 5, 1)), (1, None)])
def test_held_out_ratings_do_not_decide_whether_a_log_has_any(tmp_path, trained, scale, held_out):
    ratings = [trained] * 4 + [held_out]
    log = pd.DataFrame({"user": "ana", "item": list("abcde"), "time": range(5), "rating": ratings})
    assert from_frames(log, folder=tmp_path / "few").scale == scale
