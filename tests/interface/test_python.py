"""The names of `docs/python.md` exist, and share the command line's workspace."""

import pytest

import core
from tests.interface.names import PYTHON_NAMES, RUN_FIELDS, WORKSPACE_NAMES, look_up


def test_the_documented_names_exist(home):
    workspace = core.Workspace(home)
    assert [name for name in PYTHON_NAMES if not callable(look_up(name))] == []
    assert [name for name in WORKSPACE_NAMES if not callable(look_up(name, workspace))] == []


def test_a_spec_gives_what_its_printed_command_gives(shared):
    spec = core.EvaluationSpec(methods=("none", "apg"), tasks=("ranking",), users=2, runs=1)
    run = core.Workspace(shared.home).run(spec, "shop")
    assert [name for name in RUN_FIELDS if not hasattr(run, name)] == []
    assert run.status == "finished"

    document = shared.json(run.command.removeprefix("traitscope "))
    assert document["results"] == run.results
    assert document["verdict"] == run.summary["verdict"]


def test_a_mistake_raises_an_error_that_names_it(home):
    with pytest.raises(core.TraitscopeError, match="nothing"):
        core.Workspace(home).datasets.open("nothing")
