"""Where profiles and policies are stored, and how an incomplete one gets a later version."""

from collections.abc import Callable, Mapping
from typing import Protocol, TypeVar, cast

from ..domain import Json, Policy, Profile, digest
from ..domain.lazy import LazyMapping

Stored = TypeVar("Stored", Profile, Policy)


class ProfileStore(Protocol):
    """Storage for profiles and policies: SQLite in a workspace, and memory anywhere else.

    What is stored never changes. A *set* is a name for one profile of each of some users of a
    dataset, such as the profiles of an imported file. `dataset` is always a fingerprint.
    """

    def find(self, profile_id: str) -> Profile | None:
        """Look up a profile by its id."""

    def keep(self, profile: Profile) -> Profile:
        """Store a profile, and return the first one that was stored under its id."""

    def find_policy(self, policy_id: str) -> Policy | None:
        """Look up a policy by its id."""

    def keep_policy(self, policy: Policy) -> Policy:
        """Store a policy, and return the first one that was stored under its id."""

    def policy_of(self, profile_id: str, task: str) -> Policy | None:
        """Find the first policy stored for a profile and task, whatever its settings."""

    def set_names(self, dataset: str) -> list[str]:
        """List the dataset's sets."""

    def member(self, dataset: str, name: str, user: str) -> Profile | None:
        """Find a user's profile in a set."""

    def members(self, dataset: str, name: str) -> dict[str, str]:
        """List a set's profile ids, by user."""

    def assign(self, name: str, profile: Profile) -> None:
        """Store a profile, and make it its user's member of the set."""


def profiles_by_id(store: ProfileStore, ids: Mapping[str, str]) -> Mapping[str, Profile]:
    """Map users to their stored profiles, given the ids. Each is read when it is first used."""
    return LazyMapping(ids, lambda user: cast(Profile, store.find(ids[user])))


def audited_set(engine: str) -> str:
    """Name the set that holds each user's latest reviewed version of an engine's profiles."""
    return f"audited:{engine}"


def imported_sets(store: ProfileStore, dataset: str) -> list[str]:
    """List the sets that can be named as methods, which leaves out each `audited_set`."""
    return [name for name in store.set_names(dataset) if ":" not in name]


class MemoryStore:
    """A `ProfileStore` that lasts as long as the process."""

    def __init__(self) -> None:
        self._profiles: dict[str, Profile] = {}
        self._policies: dict[str, Policy] = {}
        self._members: dict[tuple[str, str, str], Profile] = {}

    def find(self, profile_id: str) -> Profile | None:
        return self._profiles.get(profile_id)

    def keep(self, profile: Profile) -> Profile:
        return self._profiles.setdefault(profile.id, profile)

    def find_policy(self, policy_id: str) -> Policy | None:
        return self._policies.get(policy_id)

    def keep_policy(self, policy: Policy) -> Policy:
        return self._policies.setdefault(policy.id, policy)

    def policy_of(self, profile_id: str, task: str) -> Policy | None:
        stored = list(self._policies.values())
        return next((p for p in stored if (p.profile, p.task) == (profile_id, task)), None)

    def set_names(self, dataset: str) -> list[str]:
        return sorted({name for owner, name, _ in self._members if owner == dataset})

    def member(self, dataset: str, name: str, user: str) -> Profile | None:
        return self._members.get((dataset, name, user))

    def members(self, dataset: str, name: str) -> dict[str, str]:
        return {p.user: p.id for key, p in self._members.items() if key[:2] == (dataset, name)}

    def assign(self, name: str, profile: Profile) -> None:
        self._members[profile.dataset, name, profile.user] = self.keep(profile)


class MemoryDocuments:
    """A `DocumentStore` that lasts as long as the process."""

    def __init__(self) -> None:
        self._documents: dict[tuple[str, str], Json] = {}

    def get(self, kind: str, key: str) -> Json | None:
        return self._documents.get((kind, key))

    def keep(self, kind: str, key: str, body: Json) -> Json:
        return self._documents.setdefault((kind, key), body)


class VersionChain:
    """Finds and names the later versions of what unusable model replies left incomplete.

    A stored profile or policy never changes, so a rebuilt one gets a new id, derived from the id
    before it. With `retry`, an incomplete version counts as missing until it has been rebuilt once.
    """

    def __init__(self, retry: bool) -> None:
        self._retry = retry
        self._built: set[str] = set()

    def latest(self, find: Callable[[str], Stored | None], first_id: str) -> Stored | None:
        """Find the version to use, or None if one must be built."""
        found = find(first_id)
        while found and found.invalid:
            later = find(_id_after(found.id))
            if later is None:
                return None if self._to_rebuild(found.id) else found
            found = later
        return found

    def next_id(self, find: Callable[[str], Stored | None], first_id: str) -> str:
        """Choose the id under which to store a version that has just been built."""
        key = first_id
        while self._to_rebuild(key):
            found = find(key)
            if not (found and found.invalid):
                break
            key = _id_after(key)
        self._built.add(key)
        return key

    def _to_rebuild(self, version_id: str) -> bool:
        return self._retry and version_id not in self._built


def _id_after(version_id: str) -> str:
    return digest(version_id, "asked again")
