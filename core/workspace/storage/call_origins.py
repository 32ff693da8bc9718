"""Which data a model call is about, so that it is erased with the last dataset that uses it."""

from .database import Store
from .documents import StoredDocuments

_SHARED_CALL = "shared call"  # the kind of document by which a second dataset cites a call


class CallOrigins:
    """The datasets, by fingerprint, that one session's calls may be about."""

    def __init__(self, db: Store, run: str) -> None:
        self._db, self._run = db, run
        self._datasets: frozenset[str] = frozenset()

    def add(self, fingerprint: str) -> None:
        self._datasets |= {fingerprint}

    @property
    def dataset(self) -> str | None:
        """The dataset of a new call. It is unknown if the session serves several, or none."""
        return min(self._datasets) if len(self._datasets) == 1 else None

    def note_reuse(self, key: str) -> None:
        """Record that a stored call was used, if it was first made for other data."""
        if not (dataset := self.dataset):
            return
        sql = "SELECT 1 FROM calls WHERE key = ? AND (dataset = ? OR (run = ? AND run != ''))"
        if self._db.read(sql, [key, dataset, self._run]):
            return
        documents, name = StoredDocuments(self._db, dataset), f"{dataset} {key}"
        if not documents.get(_SHARED_CALL, name):
            documents.keep(_SHARED_CALL, name, {"calls": [key]})
