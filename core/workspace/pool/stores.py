"""A worker's stand-ins for the workspace. They hold what was sent, and note what is new."""

from collections.abc import Iterable, Sequence

from ...domain import Json, Policy, Profile
from ...profiles import MemoryDocuments
from ...profiles.packed import PackedPolicy, PackedProfile
from .messages import Chunk, Document


class ChunkProfiles:
    """A `ProfileStore` of one chunk at a time. What was sent is unpacked when it is asked for."""

    def __init__(self, set_names: Sequence[str]) -> None:
        self._set_names = list(set_names)
        self.open(Chunk(units=[], profiles=[], policies=[], members=[]))

    def open(self, chunk: Chunk) -> None:
        self._profiles: dict[str, Profile | PackedProfile] = {p.id: p for p in chunk.profiles}
        self._policies: dict[str, Policy | PackedPolicy] = {p.id: p for p in chunk.policies}
        self._members = {(name, user): profile for name, user, profile in chunk.members}
        self.new_profiles: list[PackedProfile] = []
        self.new_policies: list[PackedPolicy] = []

    def find(self, profile_id: str) -> Profile | None:
        found = self._profiles.get(profile_id)
        if isinstance(found, PackedProfile):
            found = self._profiles[profile_id] = found.unpacked()
        return found

    def keep(self, profile: Profile) -> Profile:
        if found := self.find(profile.id):
            return found
        self.new_profiles.append(PackedProfile.of(profile))
        self._profiles[profile.id] = profile
        return profile

    def find_policy(self, policy_id: str) -> Policy | None:
        found = self._policies.get(policy_id)
        if isinstance(found, PackedPolicy):
            found = self._policies[policy_id] = found.unpacked()
        return found

    def keep_policy(self, policy: Policy) -> Policy:
        if found := self.find_policy(policy.id):
            return found
        self.new_policies.append(PackedPolicy.of(policy))
        self._policies[policy.id] = policy
        return policy

    def policy_of(self, profile_id: str, task: str) -> Policy | None:
        ids = (p.id for p in self._policies.values() if (p.profile, p.task) == (profile_id, task))
        return self.find_policy(next(ids, ""))

    def set_names(self, dataset: str) -> list[str]:
        return self._set_names

    def member(self, dataset: str, name: str, user: str) -> Profile | None:
        return self.find(self._members.get((name, user), ""))


class WorkerDocuments(MemoryDocuments):
    """A `DocumentStore` that starts with the documents that a worker could not make itself."""

    def __init__(self, given: Iterable[Document]) -> None:
        super().__init__()
        self._documents.update({(kind, key): body for kind, key, body in given})
        self._delivered = len(self._documents)

    def take_new(self) -> list[tuple[str, str, Json]]:
        new = list(self._documents.items())[self._delivered :]
        self._delivered += len(new)
        return [(kind, key, body) for (kind, key), body in new]
