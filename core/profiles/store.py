"""Where profiles are kept. The workspace implements this on SQLite; in memory is the default."""

from collections.abc import Mapping
from typing import Protocol, cast

from ..domain import Json, Policy, Profile
from ..domain.lazy import LazyMapping


class ProfileStore(Protocol):
    """Profiles and policies never change: `keep` returns the first one stored under an id.

    A set gives a name to one profile version for each of some users of a dataset.
    """

    def find(self, profile_id: str) -> Profile | None: ...

    def keep(self, profile: Profile) -> Profile: ...

    def find_policy(self, policy_id: str) -> Policy | None: ...

    def keep_policy(self, policy: Policy) -> Policy: ...

    def policy_of(self, profile_id: str, task: str) -> Policy | None:
        """The first policy stored for a profile and task, whatever its settings."""

    def set_names(self, dataset: str) -> list[str]: ...

    def member(self, dataset: str, name: str, user: str) -> Profile | None: ...


def profiles_by_id(store: ProfileStore, ids: Mapping[str, str]) -> Mapping[str, Profile]:
    """By user, each read when asked for. `ids` must be those of stored profiles."""
    return LazyMapping(ids, lambda user: cast(Profile, store.find(ids[user])))


def audited_set(engine: str) -> str:
    """The set that holds each user's latest reviewed version of an engine's profiles."""
    return f"audited:{engine}"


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
        """The set's profile ids, by user."""
        return {p.user: p.id for key, p in self._members.items() if key[:2] == (dataset, name)}

    def assign(self, name: str, profile: Profile) -> None:
        """Make `profile` its user's member of the set."""
        self._members[profile.dataset, name, profile.user] = self.keep(profile)


class MemoryDocuments:
    """A `DocumentStore` that lasts as long as the process."""

    def __init__(self) -> None:
        self._documents: dict[tuple[str, str], Json] = {}

    def get(self, kind: str, key: str) -> Json | None:
        return self._documents.get((kind, key))

    def keep(self, kind: str, key: str, body: Json) -> Json:
        return self._documents.setdefault((kind, key), body)
