"""A paid run is never continued on other code. A new one takes over its stored calls."""

import shlex

import pytest

from core.engines.embedded import engine as embedded
from core.profiles.mapping import statistic
from core.runs.pins import strings_under
from tests.cli.stopping import stopped
from tests.doubles.server import ScriptedServer

EVALUATE = ("evaluate", "--dataset", "small", "--users", 2, "--runs", 1, "--tasks", "ranking")


@pytest.fixture
def server(workspace, small):
    workspace.datasets.install(small.folder, "small")
    with ScriptedServer() as running:
        yield running


def paid(server):
    return "--engine", "compatible:scripted", "--base-url", server.url, "--yes"


def offered(cli, workspace, server, run_id, change):
    """Check that resuming and retrying are refused and change nothing; run what they offer."""
    before = workspace.runs.get(run_id), workspace.runs.units(run_id), len(server.requests)
    for verb in ("resume", "retry"):
        refused = cli("runs", verb, run_id, "--yes")
        assert refused.code == 2 and change in refused.err
    after = workspace.runs.get(run_id), workspace.runs.units(run_id), len(server.requests)
    assert after == before and before[0].results
    command = shlex.split(refused.err.partition("that still apply: traitscope")[2])
    new = cli(*command, "--yes", "--json").json
    assert new["status"] == "finished"
    return new


def used(workspace, run, kind):
    return set(strings_under(workspace.runs.units(run["id"]), kind))


@pytest.mark.parametrize("role", ["--engine", "--profile-engine"])
def test_a_change_of_the_embedded_engine(cli, workspace, server, monkeypatch, role):
    run = stopped(cli, *EVALUATE, "--methods", "semantic", *paid(server), role, "embedded")
    monkeypatch.setattr(embedded, "VERSION", embedded.VERSION + 1)
    new = offered(cli, workspace, server, run["id"], "of the embedded engine")
    shared = used(workspace, run, "profiles") & used(workspace, new, "profiles")
    assert all(workspace.profiles.find(key).engine == "compatible:scripted" for key in shared)
    assert new["usage"]["cached"]


def test_a_change_of_the_joint_statistic(cli, workspace, server, monkeypatch):
    few = ("--passes", 1, "--max-traits", 3)
    run = stopped(cli, *EVALUATE, "--methods", "apg", *few, *paid(server))
    unmapped = stopped(cli, *EVALUATE, "--methods", "semantic", *few, *paid(server))
    monkeypatch.setattr(statistic, "VERSION", statistic.VERSION + 1)
    new = offered(cli, workspace, server, run["id"], "of the joint statistic")
    old_policies = used(workspace, run, "policies")
    assert old_policies and old_policies.isdisjoint(used(workspace, new, "policies"))
    assert new["usage"]["cached"] >= 32
    assert cli("runs", "resume", unmapped["id"], "--yes").code == 0
