"""Real workers: this machine's, and a Dask cluster's on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import psutil
import pytest
from platformdirs import user_cache_path

from core.domain import PACKAGE_DIR
from core.experiments.evaluation.spec import EvaluationSpec
from core.llm import Limits
from core.workspace import Workspace
from core.workspace.pool import cluster

MODELS = os.environ.get("TRAITSCOPE_MODELS") or user_cache_path("traitscope") / "models"
SETTINGS = {"users": 60, "runs": 1, "tasks": ("ranking",), "methods": ("recent",)}
SPEC = EvaluationSpec(**SETTINGS)
# It has no `if __name__` guard, so a pool that imported it would run it again.
SCRIPT = f"""
from core import EvaluationSpec, Limits, Workspace
run = Workspace().run(EvaluationSpec(**{SETTINGS}), "planted", limits=Limits(workers=2))
print(run.status)
"""


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    home = tmp_path_factory.mktemp("alone")
    Workspace(home).run(SPEC, "planted", limits=Limits(workers=1))
    return home


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A scheduler's address and its two workers, which share no folder with the owner."""
    folder = tmp_path_factory.mktemp("cluster")
    (folder / "traitscope").symlink_to(PACKAGE_DIR)
    environment = os.environ | {"PYTHONPATH": str(folder), "TRAITSCOPE_HOME": str(folder / "no")}
    environment["TRAITSCOPE_MODELS"] = str(MODELS)
    environment["XDG_CACHE_HOME"] = str(folder / "cache")
    file = folder / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as running:

        def start(*words):
            command = [sys.executable, "-m", "dask", *words, *shared, "--scheduler-file", str(file)]
            process = running.enter_context(subprocess.Popen(command, cwd=folder, env=environment))
            running.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        from distributed import Client

        with Client(scheduler_file=str(file), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(file.read_text())["address"], workers
    assert not (folder / "no").exists()
    assert not list(folder.glob("cache/traitscope/*.sqlite"))


def after_units(count, action, workspace, monkeypatch):
    """Act once, as soon as so many units are stored."""
    keep, kept = workspace.runs.keep_unit, []

    def keeping(run, unit, body):
        keep(run, unit, body)
        kept.append(unit)
        if len(kept) == count:
            action(run)

    monkeypatch.setattr(workspace.runs, "keep_unit", keeping)


def test_several_workers_store_what_one_does(home, alone, stored, tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    environment = os.environ | {"PYTHONPATH": str(PACKAGE_DIR)}
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("finished\n", "")
    assert stored(home) == stored(alone)


def test_workers_leave_when_their_owner_is_killed():
    script = SCRIPT.replace("'users': 60", "'users': 200")
    with psutil.Popen([sys.executable, "-c", script], cwd=PACKAGE_DIR) as owner:
        while (
            len(workers := [c for c in owner.children() if "LokyProcess" in str(c.cmdline())]) < 2
        ):
            assert owner.poll() is None
            time.sleep(0.05)
        owner.kill()
    deadline = time.monotonic() + 60
    for process in workers:
        with suppress(psutil.NoSuchProcess):
            while process.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.05)


def test_the_cluster_listens_on_loopback_alone(dask):
    """Without `--dashboard-address`, Dask serves HTTP on every interface whatever `--host` is."""
    processes = [p for p in psutil.Process().children() if "dask" in p.cmdline()]
    sockets = [connection for process in processes for connection in process.net_connections()]
    assert len(processes) == 3
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_a_cluster_of_another_version_is_refused_by_name(workspace, dask, monkeypatch):
    ours = cluster.build()
    monkeypatch.setattr(cluster, "build", lambda: "9.9")
    run = workspace.run(SPEC, "planted", limits=Limits(scheduler=dask[0]))
    assert (run.status, run.done) == ("stopped", 0)
    assert f"has Traitscope {ours}, and this is Traitscope 9.9" in run.message


def test_a_cluster_is_cancelled_resumed_and_loses_a_worker(
    workspace, alone, stored, dask, monkeypatch
):
    limits = Limits(scheduler=dask[0])

    def cancel(run):
        workspace.runs.cancel(run)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        after_units(9, cancel, workspace, patched)
        run = workspace.run(SPEC, "planted", limits=limits)
    assert (run.status, run.done, run.summary["cohort"]["users"]) == ("cancelled", 8, 8)

    after_units(1, lambda run: dask[1][0].kill(), workspace, monkeypatch)
    run = workspace.resume(run.id, limits=limits)
    assert (run.status, run.done, dask[1][0].wait()) == ("finished", 60, -9)
    assert stored(workspace.home) == stored(alone)


def test_a_scheduler_that_is_not_there_stops_the_run(workspace, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        run = workspace.run(SPEC, "planted", limits=Limits(scheduler=address))
    assert run.resumable
    assert run.message.startswith(f"Can't reach a Dask scheduler at {address}")
