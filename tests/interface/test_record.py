"""Comparing two recordings finds every change, and nothing else."""

import json

import pytest

from tests.interface.record import main

BEFORE = {"evaluate": {"mean": 0.3, "users": ["u1", "u2", "u3"], "low": None}}


@pytest.fixture
def compare(tmp_path, capsys):
    def run(entry, part="runs"):
        for side, name, entries in [("a", "runs", BEFORE), ("b", part, {"evaluate": entry})]:
            (tmp_path / side).mkdir()
            (tmp_path / side / f"{name}.json").write_text(json.dumps(entries))
        code = main(["--compare", str(tmp_path / "a"), str(tmp_path / "b")])
        return code, capsys.readouterr().out

    return run


def test_the_order_of_keys_and_rounding_errors_are_no_change(compare):
    entry = {"low": None, "users": ["u1", "u2", "u3"], "mean": 0.1 + 0.2}
    assert compare(entry) == (0, "runs: the same\n")


def test_each_change_is_shown_with_its_place(compare):
    code, out = compare({"mean": 0.3001, "users": ["u2", "u3"]})
    assert code == 1
    assert " ".join(out.split()) == (
        'runs / evaluate .mean - 0.3 + 0.3001 .users[0] - "u1" + (absent) .low - null + (absent)'
    )


def test_a_missing_part_is_a_change(compare):
    code, out = compare(BEFORE["evaluate"], part="other")
    assert code == 1
    assert "runs.json is missing" in out
