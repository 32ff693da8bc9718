import json
import subprocess
import sys
from pathlib import Path

import pytest

from core.cli import main
from core.datasets import Upload
from core.domain import Forbidden, TraitscopeError
from core.workspace import Workspace
from tests.datasets.logs import as_csv

FIRST = Upload("log.csv", as_csv().encode())
SECOND = Upload("log.csv", b"user,item\nx,a\nx,b\n")
KILLED = """
import os, sys
from core.datasets import Upload
from core.workspace import Workspace
Workspace(sys.argv[1]).datasets.add(
    Upload("log.csv", b"user,item\\nu,a\\n"), name="log",
    on_progress=lambda share, words: share > 0.9 and os._exit(9),
)
"""


def pin(workspace, dataset, status="finished"):
    from dataclasses import replace

    facts = {"dataset": dataset.fingerprint, "dataset_name": dataset.name}
    run = workspace.runs.create(
        kind="profile", title="", spec={}, description=dataset.description, **facts
    )
    workspace.runs.save(replace(run, status=status))
    return run


def folders(workspace):
    return sorted(path.name for path in (workspace.home / "datasets").iterdir() if path.is_dir())


def test_a_name_is_taken_over_only_on_request_and_old_runs_keep_their_data(workspace):
    store = workspace.datasets
    old = store.add(FIRST, name="log")
    run = pin(workspace, old)
    with pytest.raises(TraitscopeError, match="--replace"):
        store.add(SECOND, name="log")
    assert store.open("log") is old
    new = store.add(SECOND, name="log", replace=True)
    assert "x" in store.open("log")
    pinned = Workspace(workspace.home).dataset_of(run)
    assert pinned.history("NA") == old.history("NA") and not store.is_current(pinned)
    workspace.runs.delete(run.id)
    store.add(SECOND, name="again")
    assert folders(workspace) == [new.fingerprint]


def test_renaming_and_describing_leave_runs_as_they_were(workspace):
    store = workspace.datasets
    run = pin(workspace, store.add(FIRST, name="log", description="Films."))
    store.rename("log", "films")
    assert store.describe("films", " Old films. ").description == "Old films."
    assert store.names() == ["movielens-small", "planted", "films"]
    seen = workspace.dataset_of(run)
    assert (seen.name, seen.description) == ("films", "Films.")


def test_two_imports_of_the_same_data_keep_their_own_reports(workspace):
    store = workspace.datasets
    clean = store.add(FIRST, name="clean")
    gappy = store.add(Upload("gaps.csv", FIRST.content + b",,,,,,\n"), name="gappy")
    assert clean.fingerprint == gappy.fingerprint
    assert (len(clean.report.warnings), len(gappy.report.warnings)) == (0, 1)
    store.delete("clean")
    assert Workspace(workspace.home).datasets.open("gappy").source == "gaps.csv"


def test_deleting_warns_of_runs_and_an_import_brings_their_data_back(workspace):
    store = workspace.datasets
    run = pin(workspace, store.add(FIRST, name="log"))
    with pytest.raises(TraitscopeError, match="1 run depends"):
        store.delete("log")
    store.delete("log", force=True)
    assert folders(workspace) == []
    with pytest.raises(TraitscopeError, match="no longer in the workspace"):
        workspace.dataset_of(run)
    store.add(FIRST, name="back")
    assert workspace.dataset_of(run).name == "back"


@pytest.mark.parametrize("name", ["", "../x", "a/b", "planted", "x" * 65])
def test_names_that_are_refused(workspace, name):
    with pytest.raises(TraitscopeError, match="name"):
        workspace.datasets.add(FIRST, name=name, replace=True)


def test_a_failed_or_killed_import_leaves_nothing(workspace):
    root = Path(__file__).parents[2]
    assert subprocess.run([sys.executable, "-c", KILLED, workspace.home], cwd=root).returncode == 9
    assert "log" not in workspace.datasets.names()
    with pytest.raises(TraitscopeError):
        workspace.datasets.add(Upload("log.csv", b"user,item\n"), name="log")
    assert folders(workspace) == []


def test_parts_are_joined_and_never_shadow_the_whole(workspace, load, tmp_path):
    store, whole = workspace.datasets, load(as_csv())
    assert store.install(whole.subset(["u1"], tmp_path / "a").folder, "log").n_users == 1
    joined = store.install(whole.subset(["NA"], tmp_path / "b").folder, "log")
    assert [joined.history(u) for u in ("u1", "NA")] == [whole.history(u) for u in ("u1", "NA")]
    store.add(FIRST, name="mine")
    assert not store.install(tmp_path / "a", "log").partial


def test_demo_mode_changes_nothing(workspace):
    dataset = workspace.datasets.add(FIRST, name="log")
    store = Workspace(workspace.home, demo=True).datasets
    for change in (
        lambda: store.add(SECOND, name="new"),
        lambda: store.download("ml-1m", mirror="no address"),
        lambda: store.install(dataset.folder, "new"),
        lambda: store.rename("log", "new"),
        lambda: store.describe("log", "New."),
        lambda: store.delete("log"),
    ):
        with pytest.raises(Forbidden):
            change()
    assert store.open("log").description == dataset.description


def test_the_commands(tmp_path, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([*map(str, arguments), "--json"])
        out, err = capsys.readouterr()
        return json.loads(out) if not stop.value.code else (stop.value.code, err)

    path = tmp_path / "log.csv"
    path.write_text(
        "who,item,date,title\nu,a,03/04/2020,Sky\nu,b,05/04/2020,Sea\nv,a,06/04/2020,Sky\n"
    )
    command = ("import", path, "--name", "log", "--columns", "user=who")
    code, message = run(*command)
    assert code == 2 and "--dates day-first" in message
    made = run(*command, "--dates", "day-first")
    assert (made["users"], made["items"], made["interactions"]) == (2, 2, 3)
    assert any("overlap@3:10 needs" in warning for warning in made["warnings"])
    assert run("datasets", "rename", "log", "skies")["name"] == "skies"
    run("datasets", "describe", "skies", "Skies.")
    assert run("datasets", "show", "skies")["description"] == "Skies."
    assert run("datasets", "delete", "skies") == {"deleted": "skies"}
    assert run("datasets", "show", "skies")[0] == 2
