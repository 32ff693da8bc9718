"""The users of a stored run, as the cohort of another."""

from ..domain import TraitscopeError
from ..runs.cohort import UserList
from .storage.pins import StoredPins
from .workspace import Workspace


def cohort_of_run(workspace: Workspace, run_id: str) -> UserList:
    """List the users that a run drew, whether or not it reached them."""
    run = workspace.runs.get(run_id, summary=False)
    users = StoredPins(workspace.db).get(run.id).users
    if not users and run.dataset:
        users = tuple(workspace.runs.unit_names(run.id))
    if not users:
        raise TraitscopeError(f"The run {run.id} has no users.")
    return UserList(users=users, label=f"the run {run.id}", file=f"run:{run.id}")
