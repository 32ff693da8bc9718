"""Listing a workspace's runs without loading all that it takes to do one."""

from ..runs.run import Run
from .home import open_store, recover_calls
from .storage.calls import StoredCalls
from .storage.erasure_requests import requested_erasures
from .storage.runs import StoredRuns


def stored_runs() -> list[Run]:
    """List the default workspace's runs, latest first."""
    db = open_store()
    if requested_erasures(db):  # one was cut off, and opening the whole workspace finishes it
        from .workspace import Workspace

        return Workspace().runs.list()
    recover_calls(StoredCalls(db))
    return StoredRuns(db, guard=lambda action: None).list()
