"""Users' files and functions as arms, and the command."""

import io

import pytest

from core.domain import TraitscopeError
from core.experiments.simulation.coverage import thin_tables
from core.experiments.simulation.starting import simulation_spec
from core.reports.stored import run_report
from core.workspace import Workspace
from core.workspace.transfer.runs import export_run, import_run


def unseen(small, user):
    known = {event.item.id for event in small.history(user).train}
    return [item.id for item in small.sample if item.id not in known]


def test_what_a_file_gets_wrong_is_counted_and_explained(tested, small, tmp_path):
    old = small.history("u1").train[0].item.id
    first, second, third = unseen(small, "u1")[:3]
    lines = ["User ID;Item;Score", f"u1;{old};9", f"u1;{first};8,5", f"u1;{first};8"]
    lines += [f"u1;{third};1", f"u1;{second};7", "u1;nothing;6", f"nobody;{first};5"]
    lines += [f"u2;{first};high", f"u2;{unseen(small, 'u2')[0]};1"]
    (tmp_path / "mine.csv").write_text("\n".join(lines))
    summary, run = tested([tmp_path / "mine.csv", "popular", "random"], users=3)
    notes = " ".join(summary.notes)
    for words in (
        "left out 1 of 9 rows, whose score is not a number (such as 'high')",
        "whose user is unknown to the dataset (such as 'nobody')",
        "whose item is unknown to the dataset (such as 'nothing')",
        "mine had nothing to show 1 of 3 users",
        f"already listed, which were skipped (1, such as '{first}')",
        f"training events, which were skipped (1, such as '{old}')",
        "The recommenders cover different users",
    ):
        assert words in notes
    assert "share only 2 users" in summary.verdict
    assert [gap.users for gap in summary.reality] == [2, 2, 3]
    assert f"--arms {tmp_path / 'mine.csv'},popular,random" in run.command


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,item\nu1,g1", r"holds the rank or score. .* 'user' \(u1\) and 'item' \(g1\)"),
        ("user,item,rank\n7,g1,1", "No user in bad.csv, such as '7', is in 'small'"),
        ("user,item,rank\nu1,7,1", "No item in bad.csv"),
        ("user,item,rank\nu1,g1,top", "has no usable row"),
    ],
)
def test_a_useless_file_is_refused(tested, tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(TraitscopeError, match=message):
        tested([tmp_path / "bad.csv", "popular"])


def test_a_function_sees_the_picks_and_its_failure_spoils_one_user(tested, small):
    asked = []

    def ranker(user, picks, count):
        asked.append(picks)
        if user == "u2":
            raise KeyError(user)
        held_out = [event.item.id for event in small.history(user).held_out]
        return "g1" if user == "u3" else ["nothing", *held_out, *unseen(small, user)][:count]

    summary, _ = tested(
        {"mine": ranker, "popular": "popular"}, users=4, cohort=["u1", "u2", "u3", "u4"]
    )
    assert {row.arm: row.users for row in summary.results} == {"mine": 2, "popular": 4}
    assert "mine failed for 2 of 4 users" in summary.notes[0]
    assert "KeyError: 'u2'" in summary.notes[0]
    assert "that the dataset lacks" in summary.notes[1]
    assert any(asked)


def test_a_run_with_a_function_is_handed_over_and_reported(tested, space, tmp_path):
    _, run = tested({"<b>none</b>": lambda *_: [], "popular": "popular", "als": "als"}, users=3)
    export_run(space, run.id, file := io.BytesIO())
    file.seek(0)
    colleague = Workspace(tmp_path / "colleague")
    assert import_run(colleague, file).run.summary == run.summary
    report = run_report(colleague, run.id)
    assert "The agents beside the evidence" in report
    assert "<b>none</b>" not in report


def test_the_command(cli, space, monkeypatch, tmp_path):
    monkeypatch.setenv("TRAITSCOPE_HOME", str(space.home))
    (tmp_path / "first_games.py").write_text(
        "def rank(u, p, n): return [f'g{i+1}' for i in range(n)]"
    )
    arm = f"{tmp_path / 'first_games.py'}:rank"
    words = ["simulate", "--dataset", "small", "--users", 3, "--method", "recent", "--arms"]
    done = cli(*words, f"{arm},popular", "--json")
    assert done.code == 0
    assert {"arm", "engine", "method", "metric", "mean", "low", "high", "users"} <= set(
        done.json["results"][0]
    )
    [gap] = done.json["reality"]
    assert (gap["arm"], gap["other"], gap["users"]) == (arm, "popular", 3)
    assert done.json["verdict"] in cli("runs", "show", done.json["id"]).out
    for arms, message in (("popular", "at least two"), ("popular,best", "Unknown arm 'best'")):
        refused = cli(*words, arms)
        assert (refused.code, message in refused.err) == (2, True)


def test_a_file_of_few_users_is_warned_of_before_the_start(workspace, small, tmp_path):
    data = workspace.datasets.install(small.folder, "small")
    rows = [f"{user},{unseen(small, user)[0]},1" for user in ("u1", "u2")]
    (tmp_path / "mine.csv").write_text("\n".join(["user,item,rank", *rows]))
    few, enough = (
        thin_tables(
            simulation_spec(workspace, data, [tmp_path / "mine.csv", "random"], users=users),
            workspace.lab(data),
        )
        for users in (20, 2)
    )
    assert "“mine” covers only 2 users of the dataset's 40" in few[0] and not enough
