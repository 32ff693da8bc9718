"""Profiles and policies as plain data, ready to store: what finds each one, and its packed body."""

from typing import NamedTuple

from ..domain import Policy, Profile, from_json
from ..domain.codec import json_text
from ..domain.packing import pack, unpack


class PackedProfile(NamedTuple):
    """`settings` is JSON."""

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
        return from_json(Profile, unpack(self.body))


class PackedPolicy(NamedTuple):
    id: str
    profile: str
    task: str
    body: bytes | str

    @classmethod
    def of(cls, policy: Policy) -> "PackedPolicy":
        return cls(policy.id, policy.profile, policy.task, pack(policy))

    def unpacked(self) -> Policy:
        return from_json(Policy, unpack(self.body))
