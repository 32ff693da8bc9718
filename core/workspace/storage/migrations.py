"""The workspace's tables. A released migration never changes: add a new one below it."""

from sqlite_utils import Database, Migrations

migrations = Migrations("traitscope")

_TABLES = (
    """CREATE TABLE datasets (
        name TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, description TEXT, created REAL)""",
    """CREATE TABLE profiles (
        id TEXT PRIMARY KEY, dataset TEXT NOT NULL, user TEXT NOT NULL, method TEXT NOT NULL,
        engine TEXT NOT NULL, parent TEXT NOT NULL, created REAL NOT NULL, body TEXT NOT NULL)""",
    "CREATE INDEX profiles_by_user ON profiles (dataset, user)",
    """CREATE TABLE policies (
        id TEXT PRIMARY KEY, profile TEXT NOT NULL, task TEXT NOT NULL, body TEXT NOT NULL)""",
    "CREATE INDEX policies_by_profile ON policies (profile, task)",
    """CREATE TABLE profile_sets (
        dataset TEXT, name TEXT, user TEXT, profile TEXT NOT NULL,
        PRIMARY KEY (dataset, name, user))""",
    """CREATE TABLE reviews (
        id INTEGER PRIMARY KEY, dataset TEXT NOT NULL, user TEXT NOT NULL, engine TEXT NOT NULL,
        profile TEXT NOT NULL, created REAL NOT NULL, body TEXT NOT NULL)""",
    "CREATE INDEX reviews_by_user ON reviews (dataset, user)",
    """CREATE TABLE runs (
        id TEXT PRIMARY KEY, kind TEXT NOT NULL, dataset TEXT NOT NULL, created REAL NOT NULL,
        status TEXT NOT NULL, owner TEXT NOT NULL, heartbeat REAL NOT NULL,
        cancel INTEGER NOT NULL, body TEXT NOT NULL)""",
    "CREATE TABLE summaries (run TEXT PRIMARY KEY, body TEXT NOT NULL)",
    "CREATE TABLE units (run TEXT, unit TEXT, body TEXT NOT NULL, PRIMARY KEY (run, unit))",
    """CREATE TABLE calls (
        key TEXT PRIMARY KEY, run TEXT NOT NULL, engine TEXT NOT NULL, purpose TEXT NOT NULL,
        input_tokens INTEGER, output_tokens INTEGER, cost REAL, latency REAL,
        created REAL NOT NULL, body TEXT NOT NULL)""",
    "CREATE INDEX calls_by_run ON calls (run)",
    "CREATE TABLE documents (kind TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, key))",
    "CREATE TABLE engines (name TEXT PRIMARY KEY, body TEXT NOT NULL)",
)


@migrations()
def m001_tables(db: Database) -> None:
    for statement in _TABLES:
        db.execute(statement)


@migrations()
def m002_packed_bodies(db: Database) -> None:
    """New profiles, policies and units are packed, which SQL can't read. Old ones stay as text."""
    db.execute("ALTER TABLE profiles ADD COLUMN settings TEXT")
    db.execute(
        """UPDATE profiles SET settings = coalesce(json_extract(body, '$.settings'), '{}')
           WHERE json_valid(body)"""
    )


@migrations()
def m003_batches(db: Database) -> None:
    """Batches sent to providers, their unanswered lines, and the runs that wait for each."""
    for statement in (
        "CREATE TABLE batches (id TEXT PRIMARY KEY, run TEXT NOT NULL, body TEXT NOT NULL)",
        "CREATE TABLE batch_lines (key TEXT PRIMARY KEY, batch TEXT NOT NULL, body TEXT NOT NULL)",
        "CREATE INDEX batch_lines_by_batch ON batch_lines (batch)",
        "CREATE TABLE batch_waits (run TEXT, batch TEXT, PRIMARY KEY (run, batch))",
    ):
        db.execute(statement)


@migrations()
def m004_erasing(db: Database) -> None:
    """What calls and documents were made for, and the totals of erased calls.

    `dataset` is a fingerprint, '' for none, or NULL if unknown. A run's calls may lack `dataset`
    and `imported` until the run is deleted. A run's owner is now known by a lock, not a heartbeat.
    """
    for statement in (
        "ALTER TABLE calls ADD COLUMN dataset TEXT",
        "ALTER TABLE calls ADD COLUMN imported INTEGER NOT NULL DEFAULT 0",
        """UPDATE calls SET imported = 1
           WHERE run IN (SELECT key FROM documents WHERE kind = 'imported run')""",
        "CREATE INDEX calls_by_dataset ON calls (dataset, run, imported, cost, key)",
        "ALTER TABLE documents ADD COLUMN dataset TEXT",
        """CREATE TABLE erased_calls (
            calls INTEGER NOT NULL, unpriced INTEGER NOT NULL, cost REAL NOT NULL)""",
        "ALTER TABLE runs DROP COLUMN heartbeat",
    ):
        db.execute(statement)


def known_migrations() -> set[str]:
    return {migration.name for migration in migrations.pending(Database(memory=True))}
