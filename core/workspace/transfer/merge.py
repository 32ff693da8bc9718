"""Storing what arrives from another workspace beside what is already here.

Ids are derived from settings, not from content. Two people who ask one LLM for one profile get the
same id and different words, so the newcomer is stored under a new id and nothing is overwritten.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields
from tempfile import TemporaryFile
from typing import Any

from ...domain import Policy, Profile, digest, from_json, to_json
from ...domain.packing import unpack
from ...llm import Call
from ...profiles.packed import PackedPolicy, PackedProfile
from ..storage.calls import StoredCalls
from ..workspace import Workspace
from .spool import Spool


@dataclass(frozen=True)
class StagedImport:
    """What has been checked and packed, so that the transaction that stores it is a short one."""

    calls: Spool[Call]
    profiles: Spool[PackedProfile]
    policies: Spool[PackedPolicy]
    units: Spool[tuple[str, bytes]]


@contextmanager
def staging(workspace: Workspace) -> Iterator[StagedImport]:
    """Empty staged, on the workspace's disk: the system's temporary folder may be in memory."""
    with ExitStack() as stack:
        files = [
            stack.enter_context(TemporaryFile(dir=workspace.home)) for _ in fields(StagedImport)
        ]
        yield StagedImport(*(Spool[Any](file) for file in files))


def new_ids(workspace: Workspace, staged: StagedImport) -> dict[str, str]:
    """A new id for each call, profile and policy that is unlike ours of the same id."""
    new: dict[str, str] = {}
    store = workspace.profiles
    for call in staged.calls:
        if (ours := workspace.calls.get(call.key)) and ours.reply != call.reply:
            new[call.key] = digest(call.key, call.reply)
    for profile in staged.profiles:
        if (known := store.find(profile.id)) and known != (theirs := _profile(profile, new)):
            new[theirs.id] = digest(to_json(theirs))
    for policy in staged.policies:
        orphaned, stored = policy.profile in new, store.packed_policy(policy.id)
        if not orphaned and (stored is None or (stored == policy and not new)):
            continue
        their_policy = _policy(policy, new)
        if orphaned or store.find_policy(policy.id) != their_policy:
            new[policy.id] = digest(to_json(their_policy))
    return new


def keep_staged(
    workspace: Workspace, staged: StagedImport, new: Mapping[str, str], run: str = ""
) -> None:
    """Store all but the units, under the `new` ids. Call it inside a transaction."""
    store, log = workspace.profiles, StoredCalls(workspace.db, run)
    for call in staged.calls:
        log.put(from_json(Call, renamed(to_json(call), new)))
    for profile in staged.profiles:
        store.keep_packed(PackedProfile.of(_profile(profile, new)) if new else profile)
    for policy in staged.policies:
        store.keep_packed(PackedPolicy.of(_policy(policy, new)) if new else policy)


def renamed(value: Any, new: Mapping[str, str]) -> Any:
    """JSON with the `new` ids in place of the old, at any depth."""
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
