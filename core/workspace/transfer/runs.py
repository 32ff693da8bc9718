"""A run out of a workspace as one file, and into another."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from ...datasets import Dataset
from ...domain import Json, Policy, Profile, TraitscopeError, from_json, to_json
from ...domain.files import replacing
from ...experiments.kinds import load_spec
from ...llm import Call
from ...llm.keys import BOUND_ADDRESS, KEY_NAMES
from ...profiles import MemoryDocuments, Profiler
from ...profiles.named import INDEX, VERSION
from ...runs.pins import Pins, named
from ...runs.run import Run
from ...tasks import TASKS
from ..storage.calls import StoredCalls
from ..storage.pins import PINS, PinnedProfiles, StoredPins, method_of
from ..workspace import Workspace
from .imported import VIEW
from .merge import keep_contents, without_clashes
from .reviews import REVIEWS, CarriedReviews, adopt_reviews, reviews_of
from .run_file import Bundle, RunContents, read_run, refused, write_run

_SHORTEST_KEY = 8


@dataclass(frozen=True)
class ImportedRun:
    run: Run
    contents: RunContents


def export_run(
    workspace: Workspace,
    run_id: str,
    target: str | Path | IO[bytes],
    keys: Mapping[str, str] | None = None,
) -> RunContents:
    """Write the run file, and return what it holds. `keys` are held keys, to be kept out of it."""
    run = workspace.runs.get(run_id)
    if run.active:
        raise TraitscopeError(f"The run {run_id} is still running. Wait for it, or cancel it.")
    bundle, dataset = _bundle(workspace, run), workspace.dataset_of(run)
    users = _users(bundle, dataset)
    contents = _contents(bundle, dataset, users)
    held = [key for name, key in (keys or {}).items() if name != BOUND_ADDRESS]
    held += [os.environ.get(name, "") for name in KEY_NAMES.values()]
    secrets = [key.strip() for key in held if len(key.strip()) >= _SHORTEST_KEY]
    with ExitStack() as stack:
        folder = None
        if dataset and users:
            folder = stack.enter_context(workspace.datasets.scratch())
            dataset.subset(users, folder)
        file = (
            stack.enter_context(replacing(Path(target)))
            if isinstance(target, str | Path)
            else target
        )
        write_run(file, bundle, contents, folder, secrets)
    return contents


def run_contents(workspace: Workspace, run_id: str) -> RunContents:
    """What the run's file would hold."""
    run = workspace.runs.get(run_id)
    bundle, dataset = _bundle(workspace, run), workspace.dataset_of(run)
    return _contents(bundle, dataset, _users(bundle, dataset))


def import_run(workspace: Workspace, source: str | Path | IO[bytes]) -> ImportedRun:
    """Add a run file's run to the workspace: all of it or, if anything is wrong, none of it.

    The run can be browsed and exported but never continued, so it loads no code and calls nobody.
    """
    workspace.forbid_in_demo("Importing")
    with ExitStack() as stack:
        file = (
            stack.enter_context(Path(source).open("rb"))
            if isinstance(source, str | Path)
            else source
        )
        name = Path(getattr(file, "name", "The file")).name
        folder = stack.enter_context(workspace.datasets.scratch())
        bundle, contents, data = read_run(file, name, folder)
        run = _checked(bundle, data, name)
        if any(known.id == run.id for known in workspace.runs.list()):
            raise refused(name, f"holds the run {run.id}, which is already in this workspace")
        if data:
            listed = stack.enter_context(workspace.datasets.installing(data, run.dataset_name))
            run = replace(run, dataset_name=listed)
        with workspace.db.write():
            left_out = _store(workspace, run, *without_clashes(workspace, bundle))
    return ImportedRun(workspace.runs.get(run.id), replace(contents, reviews_left_out=left_out))


def profiles_of_run(workspace: Workspace, run_id: str) -> list[Profile]:
    """The profile versions that a run used."""
    workspace.runs.get(run_id, summary=False)
    ids = named(list(workspace.runs.units(run_id).values()), "profiles")
    return [profile for key in dict.fromkeys(ids) if (profile := workspace.profiles.find(key))]


def _bundle(workspace: Workspace, run: Run) -> Bundle:
    pins, methods = StoredPins(workspace.db).get(run.id), run.settings.named_methods
    store = PinnedProfiles(workspace.db, methods, pins) if pins else workspace.profiles
    units = [{"unit": unit, "body": body} for unit, body in workspace.runs.units(run.id).items()]
    carried = reviews_of(workspace, run)
    reviewed = (store.policy_of(version, task) for version in carried.versions for task in TASKS)
    measured = [*named(units, "policies"), *(policy.id for policy in reviewed if policy)]
    policies = _found(map(store.find_policy, dict.fromkeys(measured)))
    played = [*named(units, "profiles"), *(policy["profile"] for policy in policies)]
    ids = dict.fromkeys([*played, *carried.versions])
    profiles = _found(map(store.find, ids))
    documents = _paths(workspace, run)
    if carried.reviews:
        documents.append({"kind": REVIEWS, "key": run.id, "body": to_json(carried)})
    keys = [*named([units, profiles, policies], "calls")]
    keys += [call["key"] for call in workspace.calls.of_run(run.id)]
    sets = [
        {"name": name, "user": user, "profile": profile}
        for name in store.set_names(run.dataset)
        if method_of(name) in methods
        for user, profile in store.members(run.dataset, name).items()
        if profile in ids
    ]
    calls = _found(map(workspace.calls.get, dict.fromkeys(keys)))
    bundle = Bundle(to_json(run), units, profiles, policies, calls, documents, sets)
    if pins:
        # The file tells nothing of users whom an unfinished run has not reached, not even an id.
        users = set(_users(bundle, workspace.dataset_of(run)))
        documents.append({"kind": PINS, "key": run.id, "body": to_json(pins.of_users(users))})
    return bundle


def _found(values: Iterable[object]) -> list[Json]:
    return [to_json(value) for value in values if value]


class _RecordingDocuments(MemoryDocuments):
    """Notes which stored documents are asked for. A missing one raises, so that none is made."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._stored = workspace.documents
        self.documents: list[Json] = []

    def get(self, kind: str, key: str) -> Json | None:
        if (body := self._stored.get(kind, key)) is None:
            raise KeyError(key)
        self.documents.append({"kind": kind, "key": key, "body": body})
        return body


def _paths(workspace: Workspace, run: Run) -> list[Json]:
    """The decision paths that the run's engines planned."""
    settings = run.settings
    if settings.profile.path != "generated":
        return []
    context, documents = (
        workspace.context(workspace.dataset_of(run)),
        _RecordingDocuments(workspace),
    )
    for spec in filter(None, (*settings.agent_engines, settings.profile_engine)):
        engine = context.engine(spec)
        profiler = Profiler(context.dataset, engine, settings.profile, documents=documents)
        for task in TASKS:
            with suppress(KeyError):
                profiler.path(task)
    return documents.documents


def _users(bundle: Bundle, dataset: Dataset | None) -> list[str]:
    if dataset is None:
        return []
    users = [profile["user"] for profile in bundle.profiles] + [*named(bundle.units, "user")]
    users += [unit["unit"] for unit in bundle.units if "user" not in unit["body"]]
    return [user for user in dict.fromkeys(users) if user in dataset]


def _contents(bundle: Bundle, dataset: Dataset | None, users: list[str]) -> RunContents:
    if not (dataset and users):
        return RunContents(calls=len(bundle.calls))
    histories = map(dataset.history, users)
    events = [event for history in histories for event in (*history.train, *history.held_out)]
    return RunContents(
        users=len(users),
        events=len(events),
        ratings=sum(event.rating is not None for event in events),
        reviews=sum(bool(event.review) for event in events),
        items=dataset.n_items,
        profiles=len(bundle.profiles),
        calls=len(bundle.calls),
        trait_reviews=len(_reviews(bundle).reviews),
    )


def _reviews(bundle: Bundle) -> CarriedReviews:
    bodies = (document["body"] for document in bundle.documents if document["kind"] == REVIEWS)
    return from_json(CarriedReviews, next(bodies, {}))


def _checked(bundle: Bundle, data: Path | None, name: str) -> Run:
    """The bundle's run, once every part has been read as what it claims to be."""
    try:
        run = from_json(Run, bundle.run)
        load_spec(run.kind, run.spec)
        profiles = [from_json(Profile, body) for body in bundle.profiles]
        from_json(list[Policy], bundle.policies)
        from_json(list[Call], bundle.calls)
        from_json(list[_Unit], bundle.units)
        for document in from_json(list[_Document], bundle.documents):
            if document.kind == PINS:
                from_json(Pins, document.body).named_methods()
            if document.kind in (INDEX, VERSION):
                raise ValueError("it holds methods outside its run")
            if document.kind in (PINS, VIEW) and document.key != run.id:
                raise ValueError("it holds a part of another run")
        members = from_json(list[_Membership], bundle.sets)
        if not run.id.isalnum() or run.active:
            raise ValueError("the run's id or status is not one of ours")
        if {member.profile for member in members} - {profile.id for profile in profiles}:
            raise ValueError("a set names a profile that is not there")
        if set(_reviews(bundle).versions) - {profile.id for profile in profiles}:
            raise ValueError("a review names a profile that is not there")
        if data:
            _read_through(Dataset.open(data, name=run.dataset_name), run, profiles)
    except (TraitscopeError, ValueError, LookupError, OSError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise refused(name, f"is not a run that this Traitscope can read ({cause})") from error
    return replace(run, imported=True)


def _read_through(dataset: Dataset, run: Run, profiles: list[Profile]) -> None:
    fingerprints = {dataset.fingerprint, run.dataset, *(profile.dataset for profile in profiles)}
    if len(fingerprints) > 1 or not run.dataset.isalnum():
        raise ValueError("its data is not the run's")
    for user in dataset.user_ids(range(dataset.n_users)):
        dataset.history(user)


@dataclass(frozen=True)
class _Unit:
    unit: str
    body: Json


@dataclass(frozen=True)
class _Document:
    kind: str
    key: str
    body: Json


@dataclass(frozen=True)
class _Membership:
    name: str
    user: str
    profile: str


def _store(workspace: Workspace, run: Run, bundle: Bundle, renamed: dict[str, str]) -> int:
    """Returns how many of its reviews were left out."""
    taken = set(workspace.profiles.set_names(run.dataset))
    documents = [document for document in bundle.documents if document["kind"] != REVIEWS]
    keep_contents(workspace, replace(bundle, documents=documents))
    log = StoredCalls(workspace.db, run.id)
    for body in bundle.calls:
        log.put(from_json(Call, body))
    profiles = {body["id"]: body for body in bundle.profiles}
    for member in bundle.sets:
        # A set of the receiver's own, and above all their reviews, stays as it is.
        if member["name"] not in taken and ":" not in member["name"]:
            workspace.profiles.assign(
                member["name"], from_json(Profile, profiles[member["profile"]])
            )
    workspace.documents.keep(VIEW, run.id, {"renamed": renamed, "sets": bundle.sets})
    units = {unit["unit"]: unit["body"] for unit in bundle.units}
    workspace.runs.insert(replace(run, summary=bundle.run.get("summary", {})), units.items())
    return adopt_reviews(workspace, run, _reviews(bundle))
