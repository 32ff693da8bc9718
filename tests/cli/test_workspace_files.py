"""Who may read a workspace, which of its files are held open, and who owns a run."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from core import Workspace, planted
from core.domain import PACKAGE_DIR
from core.workspace import background
from tests.doubles.server import Say, ScriptedServer

PROFILE = ("profile", "--dataset", "shop", "--user", "u1", "--window", "6")


@pytest.fixture
def shop(tmp_path):
    """The command that imports a small log."""
    log = planted(users=4, items=120)
    log.events.assign(review="Good for my knee.").to_csv(tmp_path / "events.csv", index=False)
    log.items.to_parquet(tmp_path / "items.parquet")
    return "import", tmp_path / "events.csv", tmp_path / "items.parquet", "--name", "shop"


def open_to_others(home):
    """The parts of a workspace that hold data, and that another account could enter or read."""
    parts = (path for path in home.iterdir() if path.suffix != ".lock")
    return [path.name for path in parts if path.stat().st_mode & 0o077]


def test_new_and_existing_workspaces_are_the_owners_alone(cli, shop, home):
    assert cli(*shop).code == 0
    assert home.stat().st_mode & 0o777 == 0o700 and not open_to_others(home)
    for path in (home, *home.iterdir()):
        path.chmod(path.stat().st_mode | 0o055)
    assert cli("runs", "list").code == 0
    assert home.stat().st_mode & 0o777 == 0o700 and not open_to_others(home)


@pytest.mark.parametrize("mode", [0o1777, 0o777], ids=["common", "another account's"])
def test_a_folder_that_cannot_be_closed_gets_private_parts(cli, shop, home, monkeypatch, mode):
    home.mkdir()
    home.chmod(mode)
    if mode == 0o777:
        monkeypatch.setattr(os, "geteuid", lambda: home.stat().st_uid + 1)  # it is someone else's
    assert cli(*shop).code == 0
    assert home.stat().st_mode & 0o7777 == mode and not open_to_others(home)


def test_a_read_only_folder_is_refused_plainly(cli, monkeypatch):
    def refuse(*_, **__):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr(Path, "chmod", refuse)
    monkeypatch.setattr(Path, "touch", refuse)
    done = cli("runs", "list")
    assert done.code != 0 and "Read-only file system" in done.err and "TRAITSCOPE_HOME" in done.err


@pytest.fixture
def held_when_moved(monkeypatch):
    """Collects the files that are open or mapped while their folder is renamed or deleted."""
    held = []

    def watching(action):
        def watched(path, *arguments, **options):
            process = psutil.Process()
            for file in (*process.open_files(), *process.memory_maps()):
                if Path(file.path).is_relative_to(path):
                    held.append(file.path)
            return action(path, *arguments, **options)

        return watched

    monkeypatch.setattr(Path, "rename", watching(Path.rename))
    monkeypatch.setattr(shutil, "rmtree", watching(shutil.rmtree))
    return held


def test_no_file_is_open_at_a_rename_or_a_delete(cli, shop, home, tmp_path, held_when_moved):
    assert cli("datasets", "show", "planted").code == cli(*shop).code == 0
    kept_open = Workspace().datasets.open("shop")
    assert kept_open.history("u1").train[0].review
    cli("segments", "--dataset", "shop", "--users", 4, "--runs", 1)
    run = Workspace().runs.list()[0].id
    for command in (
        ("runs", "export", run, "--out", tmp_path / "run.zip"),
        ("runs", "delete", run),
        (*shop, "--replace", "--sample-users", 2),
        ("explain", "--dataset", "shop", "--user", "u3", "--window", 6),
        ("datasets", "delete", "shop"),
        ("runs", "import", tmp_path / "run.zip"),
        ("datasets", "delete", "shop", "--yes"),
    ):
        done = cli(*command)
        assert done.code == 0, done.err
        assert not held_when_moved, command
    assert len(list(home.glob("datasets/*/users.parquet"))) == 1


def test_a_background_run_leaves_the_console_on_windows(monkeypatch):
    monkeypatch.setattr(background, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x8000000, raising=False)
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
    assert background._detached() == {"creationflags": 0x8000200}


def test_a_run_is_owned_until_its_process_dies_whatever_the_clock(cli, shop, monkeypatch):
    cli(*shop)
    with ScriptedServer() as server:
        server.rule = lambda seen: Say(delay=600)
        model = ("--engine", "compatible:scripted", "--base-url", server.url, "--yes")
        command = [sys.executable, "-m", "core.cli", *PROFILE, *model]
        with subprocess.Popen(command, cwd=PACKAGE_DIR) as owner:
            try:
                while not server.requests:
                    assert owner.poll() is None
                    time.sleep(0.05)
                now = time.time
                monkeypatch.setattr(time, "time", lambda: now() + 3600)
                monkeypatch.setattr(psutil.Process, "create_time", lambda _: now() + 3600)
                [run] = Workspace().runs.list()
                assert run.status == "running"
                assert "already running" in cli("runs", "resume", run.id, "--yes").err
            finally:
                owner.kill()
        assert Workspace().runs.get(run.id).status == "interrupted"
        server.rule = None
        assert cli("runs", "resume", run.id, "--yes").code == 0


def test_a_run_is_not_interrupted_when_the_script_that_started_it_ends(cli, shop):
    cli(*shop)
    script = """from core import SegmentsSpec, Workspace
Workspace().start(SegmentsSpec(users=4, runs=1), "shop")"""
    subprocess.run([sys.executable, "-c", script], cwd=PACKAGE_DIR, check=True)
    workspace = Workspace()
    while (run := workspace.runs.list()[0]).active:
        time.sleep(0.05)
    assert run.status == "finished"
