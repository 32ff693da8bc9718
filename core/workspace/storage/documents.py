"""Documents that are made once and reused: generated paths, portraits, narratives."""

from ...domain import Json
from .database import Store, encode


class StoredDocuments:
    """The workspace's `DocumentStore`."""

    def __init__(self, db: Store) -> None:
        self._db = db

    def get(self, kind: str, key: str) -> Json | None:
        sql = "SELECT body FROM documents WHERE kind = ? AND key = ?"
        body: Json | None = self._db.body(sql, [kind, key])
        return body

    def keep(self, kind: str, key: str, body: Json) -> Json:
        if self._db.insert_new("documents", {"kind": kind, "key": key, "body": encode(body)}):
            return body
        return self.get(kind, key) or body

    def put(self, kind: str, key: str, body: Json) -> None:
        """For the few documents that change, such as an index."""
        with self._db.write() as db:
            db.execute("REPLACE INTO documents VALUES (?, ?, ?)", [kind, key, encode(body)])
