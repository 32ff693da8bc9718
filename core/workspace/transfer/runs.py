"""Exporting a run as one file, and importing such a file into another workspace."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from ...domain import Profile, TraitscopeError, from_json, to_json
from ...domain.files import replacing
from ...domain.packing import unpack
from ...llm.keys import BOUND_ADDRESS, KEY_NAMES
from ...runs.pins import strings_under
from ...runs.run import Run
from ..storage.documents import IMPORTED_RUN
from ..workspace import Workspace
from .checking import CheckedRun, check_run
from .inventory import Inventory
from .merge import StagedImport, keep_staged, new_ids, renamed, staging
from .reviews import CarriedReviews, adopt_reviews
from .run_file import RunContents, read_run, refused, write_run

_SHORTEST_KEY = 8


@dataclass(frozen=True)
class ImportedRun:
    """The result of importing a run file: the stored run, and what the file held."""

    run: Run
    contents: RunContents


def export_run(
    workspace: Workspace,
    run_id: str,
    target: str | Path | IO[bytes],
    keys: Mapping[str, str] | None = None,
) -> RunContents:
    """Write a run's file, and return counts of what it holds.

    API keys in the environment, and any given as `keys`, are kept out of the file.
    """
    run = workspace.runs.get(run_id)
    run.require_no_batches()
    if run.active:
        raise TraitscopeError(f"The run {run_id} is still running. Wait for it, or cancel it.")
    inventory = Inventory(workspace, run)
    contents = inventory.contents()
    held = [key for name, key in (keys or {}).items() if name != BOUND_ADDRESS]
    held += [os.environ.get(name, "") for name in KEY_NAMES.values()]
    secrets = [key.strip() for key in held if len(key.strip()) >= _SHORTEST_KEY]
    with ExitStack() as stack:
        folder = None
        if inventory.dataset and inventory.users:
            folder = stack.enter_context(workspace.datasets.scratch())
            inventory.dataset.subset(inventory.users, folder)
        if isinstance(target, str | Path):
            target = stack.enter_context(replacing(Path(target)))
        write_run(target, to_json(run), inventory.lines(), contents, folder, secrets)
    return contents


def run_contents(workspace: Workspace, run_id: str) -> RunContents:
    """Count what a run's file would hold, without writing it."""
    return Inventory(workspace, workspace.runs.get(run_id)).contents()


def import_run(workspace: Workspace, source: str | Path | IO[bytes]) -> ImportedRun:
    """Add a run file's run to the workspace: all of it or, if anything is wrong, none of it.

    The run can be browsed and exported but never continued, so it loads no code and calls nobody.
    """
    workspace.forbid_in_demo("Importing")
    with ExitStack() as stack:
        if isinstance(source, str | Path):
            source = stack.enter_context(Path(source).open("rb"))
        name = Path(getattr(source, "name", "The file")).name
        folder = stack.enter_context(workspace.datasets.scratch())
        staged = stack.enter_context(staging(workspace))
        with read_run(source, name, folder) as opened:
            if any(known.id == opened.run.get("id") for known in workspace.runs.list()):
                problem = f"holds the run {opened.run['id']}, which is already in this workspace"
                raise refused(name, problem)
            checked = check_run(opened, staged)
        run = checked.run
        if data := opened.dataset:
            listed = stack.enter_context(workspace.datasets.installing(data, run.dataset_name))
            run = replace(run, dataset_name=listed)
        with workspace.db.write():
            left_out = _store(workspace, replace(checked, run=run), staged)
    contents = replace(opened.contents, reviews_left_out=left_out)
    return ImportedRun(workspace.runs.get(run.id), contents)


def profiles_of_run(workspace: Workspace, run_id: str) -> Iterator[Profile]:
    """Yield the profile versions that a run used."""
    workspace.runs.get(run_id, summary=False)  # raises if there is no such run
    units = workspace.runs.lazy_units(run_id).values()
    ids = dict.fromkeys(key for unit in units for key in strings_under(unit, "profiles"))
    return filter(None, map(workspace.profiles.find, ids))


def _store(workspace: Workspace, checked: CheckedRun, staged: StagedImport) -> int:
    """Store a validated run with all its parts. Return how many reviews were left out."""
    run = checked.run
    store = workspace.profiles
    taken = set(store.set_names(run.dataset))
    new = new_ids(workspace, staged)
    keep_staged(workspace, staged, new, run.id)
    for document in checked.documents:
        key = renamed(document.key, new)
        workspace.documents.keep(document.kind, key, renamed(document.body, new))
    for member in checked.members:
        # A set of the receiver's own, and above all their reviews, stays as it is.
        if member.name not in taken and ":" not in member.name:
            dataset, user = checked.owners[member.profile]
            store.add_member(dataset, member.name, user, renamed(member.profile, new))
    sets = renamed([vars(member) for member in checked.members], new)
    workspace.documents.keep(IMPORTED_RUN, run.id, {"renamed": new, "sets": sets})
    units = ((name, renamed(unpack(body), new) if new else body) for name, body in staged.units)
    workspace.runs.insert(replace(run, summary=renamed(run.summary, new)), units)
    reviews = from_json(CarriedReviews, renamed(to_json(checked.reviews), new))
    return adopt_reviews(workspace, run, reviews)
