"""Accepting, rejecting and rewriting traits. Each review makes a new version of the profile."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

import pandas as pd

from ..domain import (
    Dropped,
    Profile,
    Trait,
    TraitscopeError,
    choose,
    digest,
    from_json,
    to_json,
)
from ..profiles import AUDITED, METHODS, audited_set
from ..tasks import TASKS
from .storage.database import encode
from .workspace import Workspace

Action = Literal["accept", "reject", "rewrite"]
PAST = {"accept": "Accepted", "reject": "Rejected", "rewrite": "Rewrote"}
_LONGEST = 1_000


@dataclass(frozen=True, slots=True)
class Review:
    """One judgement of one trait. It turned the version `before` into the version `after`.

    `target` is the set that holds the reviewed versions. An undone review stays in the history.
    """

    user: str
    target: str
    action: Action
    trait: str
    text: str
    before: str
    after: str
    new_text: str = ""
    note: str = ""
    created: float = 0.0
    undone: bool = False
    id: int = 0


def reviewed_set(method: str, engine: str) -> str | None:
    """The set that holds reviewed versions of a method's profiles, or None if it has none.

    `apg`'s is the method `audited`, and that of an imported set NAME is the method `NAME-audited`.
    """
    if method in METHODS:
        return audited_set(engine) if METHODS[method].source == "apg" else None
    return f"{method.removesuffix(f'-{AUDITED}')}-{AUDITED}"


class Reviews:
    """A workspace's reviews. Profiles never change, so rebuilding one cannot discard a review."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._db, self._profiles = workspace.db, workspace.profiles

    def review(
        self,
        profile: Profile,
        trait: str,
        action: Action,
        *,
        text: str = "",
        note: str = "",
        method: str = "apg",
    ) -> Profile:
        """Judge a trait of `profile`, on top of the user's earlier reviews. `text` is a rewrite."""
        self._workspace.forbid_in_demo("Reviewing a profile")
        choose("action", action, PAST)
        traits = {known.id: known for known in profile.traits}
        seen = traits[choose("trait", trait, traits)]
        text, note = " ".join(text.split()) if action == "rewrite" else "", note.strip()
        _check(seen, action, text, note)
        target = reviewed_set(method, profile.engine)
        if target is None:
            raise TraitscopeError(f"'{method}' is a baseline, and stays as its authors define it.")
        with self._db.write() as db:
            standing = self._standing(profile.dataset, target, profile.user)[-1:]
            asked = (action, trait, seen.text, text, note)
            if any((r.action, r.trait, r.text, r.new_text, r.note) == asked for r in standing):
                return self._profiles.find(standing[0].after) or profile  # a double click
            self.start_set(profile.dataset, method, target)
            latest = self._profiles.member(profile.dataset, target, profile.user)
            before = latest or self._profiles.keep(profile)
            if seen not in before.traits:
                raise TraitscopeError(
                    f"User {profile.user}'s reviewed profile no longer has the trait "
                    f"“{seen.text}”. Audit it again, or undo its reviews."
                )
            after = _revised(before, seen, action, text, note)
            self._profiles.assign(target, after)
            if method not in METHODS:
                self._carry_policies(before, after, trait, action)
            made = Review(profile.user, target, action, trait, seen.text, before.id, after.id)
            body = encode(to_json(replace(made, new_text=text, note=note)))
            db.execute(
                "INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                [profile.dataset, profile.user, profile.engine, after.id, time.time(), body],
            )
        return after

    def undo(self, dataset: str, target: str, user: str) -> Review:
        """Take back the user's latest review that stands, and return it."""
        self._workspace.forbid_in_demo("Undoing a review")
        with self._db.write() as db:
            standing = self._standing(dataset, target, user)
            if not standing:
                raise TraitscopeError(f"User {user} has no review to undo.")
            last = replace(standing[-1], undone=True)
            db.execute("UPDATE reviews SET body = ? WHERE id = ?", [encode(to_json(last)), last.id])
            member = "dataset = ? AND name = ? AND user = ?"
            # With no review left, `audited` follows the profile's settings again.
            if len(standing) == 1 and ":" in target:
                db.execute(f"DELETE FROM profile_sets WHERE {member}", [dataset, target, user])
            else:
                sql = f"UPDATE profile_sets SET profile = ? WHERE {member}"
                db.execute(sql, [last.before, dataset, target, user])
        return last

    def history(self, dataset: str, target: str, user: str | None = None) -> list[Review]:
        """The reviews behind a set, oldest first. `dataset` is a fingerprint."""
        rows = self._db.read(
            """SELECT id, created, body FROM reviews
               WHERE dataset = ? AND user = coalesce(?, user) ORDER BY id""",
            [dataset, user],
        )
        every = (from_json(Review, json.loads(row.pop("body")) | row) for row in rows)
        return [made for made in every if made.target == target]

    def start_set(self, dataset: str, method: str, target: str) -> None:
        """An imported set's reviewed twin starts as a copy, so that both cover the same users."""
        if method not in METHODS:
            with self._db.write() as db:
                db.execute(
                    """INSERT OR IGNORE INTO profile_sets SELECT dataset, ?, user, profile
                       FROM profile_sets WHERE dataset = ? AND name = ?""",
                    [target, dataset, method],
                )

    def _standing(self, dataset: str, target: str, user: str) -> list[Review]:
        return [made for made in self.history(dataset, target, user) if not made.undone]

    def _carry_policies(self, before: Profile, after: Profile, trait: str, action: str) -> None:
        """An imported set is never mapped again, so its reviewed twin inherits its policies."""
        for policy in filter(None, (self._profiles.policy_of(before.id, task) for task in TASKS)):
            if action != "accept":
                everywhere = (trait,) if action == "rewrite" else ()
                policy = replace(
                    policy,
                    attached={
                        step: (*(other for other in ids if other != trait), *everywhere)
                        for step, ids in policy.attached.items()
                    },
                    attributions=tuple(c for c in policy.attributions if c.trait != trait),
                    counterfactuals=tuple(c for c in policy.counterfactuals if c.trait != trait),
                )
            key = digest(policy.id, after.id)
            self._profiles.keep_policy(replace(policy, id=key, profile=after.id))


def review_table(reviews: Sequence[Review]) -> pd.DataFrame:
    """The history, latest first."""
    return pd.DataFrame(
        {
            "When": datetime.fromtimestamp(made.created).isoformat(" ", "minutes"),
            "User": made.user,
            "Review": PAST[made.action] + " (undone)" * made.undone,
            "Trait": made.text,
            "New wording": made.new_text or None,
            "Note": made.note or None,
            "Version": made.after[:8],
        }
        for made in reversed(reviews)
    )


def _check(trait: Trait, action: str, text: str, note: str) -> None:
    if action == "rewrite" and text in ("", trait.text):
        raise TraitscopeError("A rewrite needs new words for the trait.")
    if max(len(text), len(note)) > _LONGEST:
        raise TraitscopeError(f"A trait or a note may have {_LONGEST:,} characters at most.")


def _revised(profile: Profile, trait: Trait, action: str, text: str, note: str) -> Profile:
    traits, dropped = profile.traits, profile.dropped
    said = f"{PAST[action]} “{trait.text}”" + (f" as “{text}”" if text else "")
    if action == "rewrite":
        traits = tuple(replace(t, text=text) if t == trait else t for t in traits)
    elif action == "reject":
        traits = tuple(t for t in traits if t != trait)
        reason = f"Rejected in review: {note}" if note else "Rejected in review."
        dropped += tuple(Dropped(raw, reason) for raw in trait.merged_from)
    return replace(
        profile,
        id=digest(profile.id, trait.id, action, text, note),
        traits=traits,
        dropped=dropped,
        parent=profile.id,
        note=f"{said}: {note}" if note else said,
    )
