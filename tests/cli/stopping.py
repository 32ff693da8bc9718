"""Stopping a run part of the way."""

from contextlib import contextmanager

import pytest

from core.domain import Cancelled
from core.workspace.storage.runs import StoredRuns


@contextmanager
def cancelled_after_one_user():
    keep = StoredRuns.keep_unit

    def keep_one(runs, run_id, *unit):
        if runs.units(run_id):
            raise Cancelled
        keep(runs, run_id, *unit)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(StoredRuns, "keep_unit", keep_one)
        yield


def stopped(cli, *command):
    """The JSON of a command whose run was cancelled after its first user."""
    with cancelled_after_one_user():
        run = cli(*command, "--concurrency", 1, "--json").json
    assert run["status"] == "cancelled"
    return run
