"""The stored reviews of traits. What a review does to a profile is in `experiments/audit`."""

import json
from dataclasses import dataclass, replace
from typing import Literal

from ..domain import from_json, to_json
from ..profiles import AUDITED, METHODS, audited_set
from .storage.database import Store, encode

Action = Literal["accept", "reject", "rewrite"]


@dataclass(frozen=True, slots=True)
class Review:
    """A person's decision on one trait, which turned the profile `before` into the one `after`.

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
    """Name the set that holds the reviewed versions of a method's profiles. A baseline has none.

    `apg`'s is the method `audited`, and that of an imported set NAME is the method `NAME-audited`.
    """
    if method in METHODS:
        return audited_set(engine) if METHODS[method].source == "apg" else None
    return f"{method.removesuffix(f'-{AUDITED}')}-{AUDITED}"


def is_engines_set(target: str) -> bool:
    """Tell an engine's reviewed set, such as `audited:embedded`, from that of an imported set."""
    return ":" in target


class StoredReviews:
    """The table of reviews, and the sets of reviewed profiles. A `dataset` is a fingerprint."""

    def __init__(self, db: Store) -> None:
        self._db = db

    def history(self, dataset: str, target: str, user: str | None = None) -> list[Review]:
        """List the reviews behind a set, oldest first, including those that were undone."""
        rows = self._db.read(
            """SELECT id, created, body FROM reviews
               WHERE dataset = ? AND user = coalesce(?, user) ORDER BY id""",
            [dataset, user],
        )
        reviews = (from_json(Review, json.loads(row.pop("body")) | row) for row in rows)
        return [review for review in reviews if review.target == target]

    def add(self, dataset: str, engine: str, review: Review) -> None:
        """Store a review, under a new id, of a profile that `engine` built."""
        body = encode(to_json(replace(review, id=0)))
        row = [dataset, review.user, engine, review.after, review.created, body]
        with self._db.write() as db:
            db.execute("INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)

    def update(self, review: Review) -> None:
        """Overwrite the stored review that has this one's id."""
        body = encode(to_json(review))
        with self._db.write() as db:
            db.execute("UPDATE reviews SET body = ? WHERE id = ?", [body, review.id])

    def start_set(self, dataset: str, method: str, target: str) -> None:
        """Begin an imported set's reviewed set as a copy, so that both cover the same users."""
        if method in METHODS:
            return
        with self._db.write() as db:
            db.execute(
                """INSERT OR IGNORE INTO profile_sets SELECT dataset, ?, user, profile
                   FROM profile_sets WHERE dataset = ? AND name = ?""",
                [target, dataset, method],
            )

    def set_version(self, dataset: str, target: str, user: str, profile: str) -> None:
        """Make the profile with this id the user's version in a reviewed set."""
        row = [dataset, target, user, profile]
        with self._db.write() as db:
            db.execute("REPLACE INTO profile_sets VALUES (?, ?, ?, ?)", row)

    def remove_version(self, dataset: str, target: str, user: str) -> None:
        """Take the user out of a reviewed set."""
        sql = "DELETE FROM profile_sets WHERE dataset = ? AND name = ? AND user = ?"
        with self._db.write() as db:
            db.execute(sql, [dataset, target, user])
