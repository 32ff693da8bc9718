"""Stored JSON documents that are made once and reused, such as decision paths and portraits."""

from ...domain import Json
from .database import Store, encode

IMPORTED_RUN = "imported run"  # the kind of document that each imported run has, under its id
PINS = "pins"  # the kind of document that holds a run's pins; its key is the run's id
REPORT_WORDS = "report words"  # the title and conclusion of a run's report, under the run's id


class StoredDocuments:
    """The workspace's `DocumentStore`. New documents are erased with `dataset`, a fingerprint."""

    def __init__(self, db: Store, dataset: str | None = None) -> None:
        self._db = db
        self._dataset = dataset

    def get(self, kind: str, key: str) -> Json | None:
        sql = "SELECT body FROM documents WHERE kind = ? AND key = ?"
        body: Json | None = self._db.body(sql, [kind, key])
        return body

    def keep(self, kind: str, key: str, body: Json) -> Json:
        row = {"kind": kind, "key": key, "body": encode(body), "dataset": self._dataset}
        if self._db.insert_new("documents", dict(row)):
            return body
        return self.get(kind, key) or body

    def put(self, kind: str, key: str, body: Json) -> None:
        """Store a document, replacing any with the same kind and key, as `keep` would not."""
        with self._db.write() as db:
            row = [kind, key, encode(body), self._dataset]
            db.execute("REPLACE INTO documents VALUES (?, ?, ?, ?)", row)
