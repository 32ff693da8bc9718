import os
import signal
import sys
import time

import pytest

from core.domain import TraitscopeError, UnknownChoice
from core.experiments.profiling.job import ProfileJob
from core.experiments.profiling.spec import ProfileSpec
from core.workspace import Workspace


def spec(users):
    return ProfileSpec(users=tuple(f"u{n}" for n in range(1, users + 1)))


def wait_for(workspace, run, condition):
    deadline = time.monotonic() + 120
    while not condition(latest := workspace.runs.get(run.id)):
        assert time.monotonic() < deadline, latest
        time.sleep(0.05)
    return latest


def test_a_run_survives_a_restart_and_deleting_it_keeps_its_profiles(workspace):
    run = workspace.run(spec(2), "planted")
    reopened = Workspace(workspace.home)
    assert reopened.runs.get(run.id) == run
    assert (run.status, run.done, run.engines) == ("finished", 2, ("embedded",))
    reopened.runs.delete(run.id)
    with pytest.raises(UnknownChoice):
        reopened.runs.get(run.id)
    assert reopened.profiles.find(run.summary["profiles"]["u1"][0]).user == "u1"


def test_one_failed_user_does_not_end_a_run_and_is_retried(workspace, monkeypatch):
    work = ProfileJob.work

    def failing(job, unit):
        if unit == "u2":
            raise TraitscopeError("no luck")
        return work(job, unit)

    with monkeypatch.context() as patched:
        patched.setattr(ProfileJob, "work", failing)
        run = workspace.run(spec(3), "planted")
    assert (run.status, run.done, run.failures) == ("stopped", 2, {"u2": "no luck"})
    resumed = workspace.resume(run.id)
    assert (resumed.status, resumed.done, resumed.failures) == ("finished", 3, {})


def test_a_background_run_can_be_cancelled_killed_and_resumed(workspace):
    run = workspace.start(spec(300), "planted")
    wait_for(workspace, run, lambda r: r.done)
    with pytest.raises(TraitscopeError, match="already running"):
        workspace.resume(run.id)
    with pytest.raises(TraitscopeError, match="Cancel it first"):
        workspace.runs.delete(run.id)
    workspace.runs.cancel(run.id)
    cancelled = wait_for(workspace, run, lambda r: not r.active)
    assert cancelled.status == "cancelled"
    kept = workspace.runs.units(run.id)

    workspace.resume_in_background(run.id)
    wait_for(workspace, run, lambda r: r.done > cancelled.done)
    [row] = workspace.db.read("SELECT owner FROM runs")
    os.kill(int(row["owner"].partition("-")[0]), signal.SIGKILL)
    killed = wait_for(workspace, run, lambda r: not r.active)
    assert (killed.status, killed.resumable) == ("interrupted", True)
    assert killed.seconds_left is None
    assert kept.items() < workspace.runs.units(run.id).items()


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """Makes Python start through a shell script, in which `{}` is the real command."""

    def install(script):
        path = tmp_path / "python"
        path.write_text("#!/bin/sh\n" + script.format(f'"{sys.executable}" "$@"'))
        path.chmod(0o755)
        monkeypatch.setattr(sys, "executable", str(path))

    return install


@pytest.mark.parametrize("script", ["{}\nexit $?", "exec 3<&0\n{} <&3 &"], ids=["waits", "leaves"])
def test_a_background_run_starts_through_a_launcher(workspace, launcher, script):
    launcher(script)
    run = workspace.start(spec(1), "planted")
    assert wait_for(workspace, run, lambda r: not r.active).status == "finished"


def test_a_worker_that_fails_to_start_leaves_a_resumable_run(workspace, launcher):
    launcher("exit 3")
    run = wait_for(workspace, workspace.start(spec(1), "planted"), lambda r: not r.active)
    assert "failed to start" in run.message
    assert workspace.resume(run.id).status == "finished"
