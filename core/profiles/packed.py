"""Profiles and policies in the compressed form that the database and worker processes use."""

from typing import NamedTuple

from ..domain import Policy, Profile, from_json
from ..domain.codec import json_text
from ..domain.packing import pack, unpack


class PackedProfile(NamedTuple):
    """A profile's compressed `body`, with the fields to look it up by. `settings` is JSON."""

    id: str
    dataset: str
    user: str
    method: str
    engine: str
    parent: str
    settings: str
    body: bytes | str

    @classmethod
    def of(cls, profile: Profile) -> "PackedProfile":
        """Pack a profile."""
        return cls(
            id=profile.id,
            dataset=profile.dataset,
            user=profile.user,
            method=profile.method,
            engine=profile.engine,
            parent=profile.parent,
            settings=json_text(profile.settings).decode(),
            body=pack(profile),
        )

    def unpacked(self) -> Profile:
        """Decode the profile."""
        return from_json(Profile, unpack(self.body))


class PackedPolicy(NamedTuple):
    """A policy's compressed `body`, with the fields to look it up by."""

    id: str
    profile: str
    task: str
    body: bytes | str

    @classmethod
    def of(cls, policy: Policy) -> "PackedPolicy":
        """Pack a policy."""
        return cls(policy.id, policy.profile, policy.task, pack(policy))

    def unpacked(self) -> Policy:
        """Decode the policy."""
        return from_json(Policy, unpack(self.body))
