"""Validating every part of a run file before any of it is stored."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ...datasets import Dataset
from ...domain import Json, Policy, Profile, TraitscopeError, from_json
from ...domain.packing import pack
from ...llm import Call
from ...profiles.named.method import INDEX, VERSION
from ...profiles.packed import PackedPolicy, PackedProfile
from ...runs.kinds import load_spec
from ...runs.pins import Pins
from ...runs.run import Run
from ..storage.documents import IMPORTED_RUN, PINS
from ..storage.upgrades import upgraded_run, upgraded_summary
from .merge import StagedImport
from .reviews import REVIEWS, CarriedReviews
from .run_file import RunFile, refused


@dataclass(frozen=True)
class FileDocument:
    """One line of a run file's documents, such as its pins or a decision path."""

    kind: str
    key: str
    body: Json


@dataclass(frozen=True)
class Membership:
    """One line of a run file's sets: the set `name` has the profile `profile` for `user`."""

    name: str
    user: str
    profile: str


@dataclass(frozen=True)
class _Unit:
    unit: str
    body: Json


@dataclass(frozen=True)
class CheckedRun:
    """The small parts of a validated run file, held in memory.

    `owners` has each profile's dataset and user, by the profile's id.
    """

    run: Run
    documents: list[FileDocument]
    reviews: CarriedReviews
    members: list[Membership]
    owners: dict[str, tuple[str, str]]


def check_run(file: RunFile, staged: StagedImport) -> CheckedRun:
    """Validate a run file. Return its small parts, and add the large ones to `staged`."""
    try:
        return _checked(file, staged)
    except (TraitscopeError, ValueError, LookupError, TypeError, AttributeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        problem = f"is not a run that this Traitscope can read ({cause})"
        raise refused(file.name, problem) from error


def _checked(file: RunFile, staged: StagedImport) -> CheckedRun:
    stored = file.run
    documents = list(file.read("documents", FileDocument))
    members = list(file.read("sets", Membership))
    if file.version == 1:
        stored, documents = _upgraded(stored, documents, members)
    run = from_json(Run, stored)
    load_spec(run.kind, run.spec)
    if not run.id.isalnum() or run.active:
        raise ValueError("the run's id or status is not one of ours")
    documents = [_allowed(document, run) for document in documents]
    carried = next((document.body for document in documents if document.kind == REVIEWS), {})
    reviews = from_json(CarriedReviews, carried)
    owners = {}
    for profile in file.read("profiles", Profile):
        owners[profile.id] = profile.dataset, profile.user
        staged.profiles.append(PackedProfile.of(profile))
    if any(member.profile not in owners for member in members):
        raise ValueError("a set names a profile that is not there")
    if any(version not in owners for version in reviews.versions):
        raise ValueError("a review names a profile that is not there")
    if file.dataset:
        _check_dataset(file.dataset, run, (dataset for dataset, _ in owners.values()))
    for policy in file.read("policies", Policy):
        staged.policies.append(PackedPolicy.of(policy))
    for call in file.read("calls", Call):
        staged.calls.append(call)
    for unit in file.read("units", _Unit):
        staged.units.append((unit.unit, pack(unit.body)))
    documents = [document for document in documents if document.kind != REVIEWS]
    return CheckedRun(replace(run, imported=True), documents, reviews, members, owners)


def _upgraded(
    run: Json, documents: list[FileDocument], members: list[Membership]
) -> tuple[Json, list[FileDocument]]:
    """Upgrade the record and the pins in a run file of the first format."""
    pins = next((document.body for document in documents if document.kind == PINS), None)
    others = [document for document in documents if document.kind != PINS]
    sets: dict[str, Json] = {}
    for member in members:
        sets.setdefault(member.name, {})[member.user] = member.profile
    run, pins = upgraded_run(run, pins, sets)
    run["summary"] = upgraded_summary(run, run.get("summary", {}))
    return run, [*others, FileDocument(PINS, run["id"], pins)]


def _allowed(document: FileDocument, run: Run) -> FileDocument:
    """Return the document, or raise if storing it would change anything outside its run."""
    if document.kind == PINS:
        from_json(Pins, document.body).named_methods()
    if document.kind in (INDEX, VERSION):
        raise ValueError("it holds methods outside its run")
    if document.kind in (PINS, IMPORTED_RUN) and document.key != run.id:
        raise ValueError("it holds a part of another run")
    return document


def _check_dataset(folder: Path, run: Run, of_profiles: Iterable[str]) -> None:
    """Check that the file's data is the run's, and that every history in it can be read.

    `of_profiles` are the fingerprints of the data that the profiles were made from.
    """
    try:
        dataset = Dataset.open(folder, name=run.dataset_name)
        if len({dataset.fingerprint, run.dataset, *of_profiles}) > 1 or not run.dataset.isalnum():
            raise ValueError("its data is not the run's")
        for user in dataset.user_ids(range(dataset.n_users)):
            dataset.history(user)
    except OSError as error:
        raise ValueError(str(error)) from error
