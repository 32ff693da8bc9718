"""The standing requests to erase what was made from deleted data. `erasing.py` carries them out."""

from .database import Store
from .documents import StoredDocuments

REQUEST = "erasure"  # the kind of document
IN_USE = "SELECT fingerprint FROM datasets UNION SELECT dataset FROM runs UNION SELECT ''"


def request_erasure(db: Store, fingerprint: str) -> None:
    """Ask for an erasure if nothing uses the fingerprint. Call it in the deleting transaction."""
    with db.write() as writer:
        if writer.execute(f"SELECT ? NOT IN ({IN_USE})", [fingerprint]).fetchone()[0]:
            StoredDocuments(db).put(REQUEST, fingerprint, {})


def requested_erasures(db: Store) -> list[str]:
    """List the fingerprints whose erasure has been requested and not finished."""
    return [row["key"] for row in db.read("SELECT key FROM documents WHERE kind = ?", [REQUEST])]
