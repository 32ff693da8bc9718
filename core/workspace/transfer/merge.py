"""Merging imported calls, profiles and policies with those already in the workspace.

Ids are derived from settings, not from content. Two people who ask the same model for the same
profile get the same id and different words, so the imported one is stored under a new id and
nothing is overwritten.
"""

import pickle
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields
from tempfile import TemporaryFile
from typing import IO, Any, Generic, TypeVar

from ...domain import Policy, Profile, digest, from_json, to_json
from ...domain.packing import unpack
from ...llm import Call
from ...profiles.packed import PackedPolicy, PackedProfile
from ..storage.calls import StoredCalls
from ..workspace import Workspace

T = TypeVar("T")


class Spool(Generic[T]):
    """A list kept in an empty temporary `file`. Append everything, then iterate at will."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._count = 0

    def append(self, value: T) -> None:
        """Add a value at the end."""
        pickle.dump(value, self._file)
        self._count += 1

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))


@dataclass(frozen=True)
class StagedImport:
    """The large parts of an import, validated and packed in temporary files.

    Preparing them first keeps the transaction that stores them short.
    """

    calls: Spool[Call]
    profiles: Spool[PackedProfile]
    policies: Spool[PackedPolicy]
    units: Spool[tuple[str, bytes]]


@contextmanager
def staging(workspace: Workspace) -> Iterator[StagedImport]:
    """Yield an empty `StagedImport`.

    Its files are in the workspace, since the system's temporary folder may be in memory.
    """
    with ExitStack() as stack:
        files = [
            stack.enter_context(TemporaryFile(dir=workspace.home)) for _ in fields(StagedImport)
        ]
        yield StagedImport(*(Spool[Any](file) for file in files))


def new_ids(workspace: Workspace, staged: StagedImport) -> dict[str, str]:
    """Choose a new id for each imported call, profile and policy that clashes with one of ours."""
    new: dict[str, str] = {}
    store = workspace.profiles
    for call in staged.calls:
        our_call = workspace.calls.get(call.key)
        if our_call and our_call.reply != call.reply:
            new[call.key] = digest(call.key, call.reply)
    for profile in staged.profiles:
        if our_profile := store.find(profile.id):
            their_profile = _profile(profile, new)
            if our_profile != their_profile:
                new[their_profile.id] = digest(to_json(their_profile))
    for policy in staged.policies:
        profile_renamed = policy.profile in new
        ours = store.packed_policy(policy.id)
        # Unpacking a policy is slow, so it is skipped where there can be no clash.
        if not profile_renamed and (ours is None or (ours == policy and not new)):
            continue
        their_policy = _policy(policy, new)
        if profile_renamed or store.find_policy(policy.id) != their_policy:
            new[policy.id] = digest(to_json(their_policy))
    return new


def keep_staged(
    workspace: Workspace, staged: StagedImport, new: Mapping[str, str], run: str = ""
) -> None:
    """Store the staged calls, profiles and policies under the `new` ids, in a transaction."""
    store = workspace.profiles
    log = StoredCalls(workspace.db, run)
    for call in staged.calls:
        log.put(from_json(Call, renamed(to_json(call), new)))
    for profile in staged.profiles:
        store.keep_packed(PackedProfile.of(_profile(profile, new)) if new else profile)
    for policy in staged.policies:
        store.keep_packed(PackedPolicy.of(_policy(policy, new)) if new else policy)


def renamed(value: Any, new: Mapping[str, str]) -> Any:
    """Return JSON with the `new` ids in place of the old, at any depth."""
    if not new:
        return value
    if isinstance(value, str):
        return new.get(value, value)
    if isinstance(value, list):
        return [renamed(part, new) for part in value]
    if isinstance(value, dict):
        return {new.get(key, key): renamed(part, new) for key, part in value.items()}
    return value


def _profile(packed: PackedProfile, new: Mapping[str, str]) -> Profile:
    return from_json(Profile, renamed(unpack(packed.body), new))


def _policy(packed: PackedPolicy, new: Mapping[str, str]) -> Policy:
    return from_json(Policy, renamed(unpack(packed.body), new))
