import pytest

from core.workspace import Workspace

TABLES = {
    "units": "SELECT unit, body FROM units ORDER BY unit, body",
    "profiles": "SELECT id, body FROM profiles ORDER BY id",
    "policies": "SELECT id, body FROM policies ORDER BY id",
    "summaries": "SELECT body FROM summaries ORDER BY body",
    "documents": "SELECT * FROM documents WHERE kind != 'pins' ORDER BY kind, key",
}


@pytest.fixture
def stored():
    """All that a workspace's runs have made, without their ids and times."""

    def read(home):
        db = Workspace(home).db
        return {name: db.read(sql) for name, sql in TABLES.items()}

    return read
