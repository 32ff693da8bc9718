"""The stored profile versions, their policies, and named sets of profiles."""

import time
from collections.abc import Sequence
from functools import lru_cache

from ...domain import Policy, Profile, from_json
from ...profiles.packed import PackedPolicy, PackedProfile
from .database import Store


class StoredProfiles:
    """The workspace's `ProfileStore`."""

    def __init__(self, db: Store) -> None:
        self._db = db
        # Only the decoding is cached, since any process may erase a version.
        self._profile = lru_cache(maxsize=2048)(self._decode_profile)
        self._policy = lru_cache(maxsize=128)(self._decode_policy)

    def find(self, profile_id: str) -> Profile | None:
        rows = self._db.read("SELECT body FROM profiles WHERE id = ?", [profile_id])
        return self._profile(rows[0]["body"]) if rows else None

    def keep(self, profile: Profile) -> Profile:
        inserted = self.keep_packed(PackedProfile.of(profile))
        return profile if inserted else self.find(profile.id) or profile

    def find_policy(self, policy_id: str) -> Policy | None:
        rows = self._db.read("SELECT body FROM policies WHERE id = ?", [policy_id])
        return self._policy(rows[0]["body"]) if rows else None

    def keep_policy(self, policy: Policy) -> Policy:
        inserted = self.keep_packed(PackedPolicy.of(policy))
        return policy if inserted else self.find_policy(policy.id) or policy

    def keep_packed(self, packed: PackedProfile | PackedPolicy) -> bool:
        """Store a packed profile or policy unless its id is taken, and say whether it was."""
        if isinstance(packed, PackedPolicy):
            return self._db.insert_new("policies", packed._asdict())
        return self._db.insert_new("profiles", packed._asdict() | {"created": time.time()})

    def packed_policy(self, policy_id: str) -> PackedPolicy | None:
        """Give a policy as it is stored, without unpacking it."""
        rows = self._db.read("SELECT * FROM policies WHERE id = ?", [policy_id])
        return PackedPolicy(**rows[0]) if rows else None

    def packed_for(
        self, dataset: str, users: Sequence[str]
    ) -> tuple[list[PackedProfile], list[PackedPolicy]]:
        """Return all versions of the users' profiles, and their policies in stored order."""
        theirs = f"FROM profiles WHERE dataset = ? AND user IN ({', '.join('?' * len(users))})"
        profiles = self._db.read(
            f"SELECT {', '.join(PackedProfile._fields)} {theirs}", [dataset, *users]
        )
        policies = self._db.read(
            f"SELECT * FROM policies WHERE profile IN (SELECT id {theirs}) ORDER BY rowid",
            [dataset, *users],
        )
        return [PackedProfile(**row) for row in profiles], [PackedPolicy(**row) for row in policies]

    def policy_of(self, profile_id: str, task: str) -> Policy | None:
        rows = self._db.read(
            "SELECT id FROM policies WHERE profile = ? AND task = ? ORDER BY rowid LIMIT 1",
            [profile_id, task],
        )
        return self.find_policy(rows[0]["id"]) if rows else None

    def versions(self, dataset: str, user: str | None = None) -> list[dict[str, str]]:
        """List each stored version's id, user, method, engine, parent and time, oldest first."""
        sql = "SELECT id, user, method, engine, parent, created FROM profiles WHERE dataset = ?"
        if user is None:
            return self._db.read(f"{sql} ORDER BY rowid", [dataset])
        return self._db.read(f"{sql} AND user = ? ORDER BY rowid", [dataset, user])

    def set_names(self, dataset: str) -> list[str]:
        # Called for every user, so it skips from name to name: DISTINCT would scan every row.
        sql = "SELECT min(name) AS name FROM profile_sets WHERE dataset = ? AND name > ?"
        names = [""]
        while name := self._db.read(sql, [dataset, names[-1]])[0]["name"]:
            names.append(name)
        return names[1:]

    def member(self, dataset: str, name: str, user: str) -> Profile | None:
        sql = "SELECT profile FROM profile_sets WHERE dataset = ? AND name = ? AND user = ?"
        rows = self._db.read(sql, [dataset, name, user])
        return self.find(rows[0]["profile"]) if rows else None

    def members(self, dataset: str, name: str) -> dict[str, str]:
        """Map each user in a set to the id of their profile."""
        sql = "SELECT user, profile FROM profile_sets WHERE dataset = ? AND name = ?"
        return {row["user"]: row["profile"] for row in self._db.read(sql, [dataset, name])}

    def assign(self, name: str, profile: Profile) -> None:
        """Store `profile` and make it its user's member of the set."""
        with self._db.write():
            self.keep(profile)
            self.add_member(profile.dataset, name, profile.user, profile.id)

    def add_member(self, dataset: str, name: str, user: str, profile_id: str) -> None:
        """Make an already stored profile its user's member of the set."""
        with self._db.write() as db:
            row = [dataset, name, user, profile_id]
            db.execute("INSERT OR REPLACE INTO profile_sets VALUES (?, ?, ?, ?)", row)

    def _decode_profile(self, body: bytes | str) -> Profile:
        return from_json(Profile, self._db.decoded(body))

    def _decode_policy(self, body: bytes | str) -> Policy:
        return from_json(Policy, self._db.decoded(body))
