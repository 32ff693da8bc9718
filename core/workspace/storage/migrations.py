"""The workspace's tables. A released migration never changes: add a new one to `_MIGRATIONS`."""

import json
from datetime import UTC, datetime

from ...domain import Json, digest
from ...domain.packing import pack_text
from .connection import Connection
from .upgrades import upgraded_method, upgraded_run, upgraded_summary

# The record of the migrations that have been applied. Every released version reads it.
_APPLIED = """CREATE TABLE IF NOT EXISTS _sqlite_migrations (
    id INTEGER PRIMARY KEY, migration_set TEXT, name TEXT, applied_at TEXT)"""
_SET = "traitscope"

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


def m001_tables(db: Connection) -> None:
    """Create the first tables."""
    for statement in _TABLES:
        db.execute(statement)


def m002_packed_bodies(db: Connection) -> None:
    """New profiles, policies and units are packed, which SQL can't read. Old ones stay as text."""
    db.execute("ALTER TABLE profiles ADD COLUMN settings TEXT")
    db.execute(
        """UPDATE profiles SET settings = coalesce(json_extract(body, '$.settings'), '{}')
           WHERE json_valid(body)"""
    )


def m003_batches(db: Connection) -> None:
    """Batches sent to providers, their unanswered lines, and the runs that wait for each."""
    for statement in (
        "CREATE TABLE batches (id TEXT PRIMARY KEY, run TEXT NOT NULL, body TEXT NOT NULL)",
        "CREATE TABLE batch_lines (key TEXT PRIMARY KEY, batch TEXT NOT NULL, body TEXT NOT NULL)",
        "CREATE INDEX batch_lines_by_batch ON batch_lines (batch)",
        "CREATE TABLE batch_waits (run TEXT, batch TEXT, PRIMARY KEY (run, batch))",
    ):
        db.execute(statement)


def m004_erasing(db: Connection) -> None:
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


def m005_one_form(db: Connection) -> None:
    """Upgrade runs, connections and methods, and pack the bodies that m002 left as text."""
    for row in db.query("SELECT * FROM runs"):
        _upgrade_run(db, row)
    db.execute("UPDATE engines SET body = json_remove(body, '$.prompts')")
    _upgrade_methods(db)
    db.create_function("packed", 1, lambda text: pack_text(text.encode()))
    for table in ("profiles", "policies", "units"):
        db.execute(f"UPDATE {table} SET body = packed(body) WHERE typeof(body) = 'text'")


def _upgrade_run(db: Connection, row: Json) -> None:
    body = json.loads(row["body"])
    sets: dict[str, Json] = {}
    for member in db.query("SELECT * FROM profile_sets WHERE dataset = ?", [row["dataset"]]):
        sets.setdefault(member["name"], {})[member["user"]] = member["profile"]
    waiting = db.execute("SELECT 1 FROM batch_waits WHERE run = ?", [row["id"]]).fetchone()
    known = {"kind": row["kind"], "dataset": row["dataset"], "waiting": waiting}
    run, pins = upgraded_run(body | known, _document(db, "pins", row["id"]), sets)
    body |= {"spec": run["spec"], "command": run["command"]}
    db.execute("UPDATE runs SET body = ? WHERE id = ?", [json.dumps(body), row["id"]])
    _put_document(db, "pins", row["id"], pins)
    sql = "SELECT body FROM summaries WHERE run = ? AND json_valid(body)"
    for stored in db.query(sql, [row["id"]]):
        summary = json.dumps(upgraded_summary(run, json.loads(stored["body"])))
        db.execute("UPDATE summaries SET body = ? WHERE run = ?", [summary, row["id"]])


def _upgrade_methods(db: Connection) -> None:
    """Add a version to each saved method that needs one. The earlier ones stay."""
    index = _document(db, "methods", "methods") or {}
    for versions in index.values():
        latest = _document(db, "method version", versions[-1])
        text = upgraded_method(latest["text"]) if latest else ""
        if latest and text != latest["text"]:
            versions.append(digest(text)[:8])
            _put_document(db, "method version", versions[-1], {"text": text})
            _put_document(db, "methods", "methods", index)


def _document(db: Connection, kind: str, key: str) -> Json | None:
    rows = db.query("SELECT body FROM documents WHERE kind = ? AND key = ?", [kind, key])
    return json.loads(rows[0]["body"]) if rows else None


def _put_document(db: Connection, kind: str, key: str, body: Json) -> None:
    sql = "REPLACE INTO documents (kind, key, body) VALUES (?, ?, ?)"
    db.execute(sql, [kind, key, json.dumps(body)])


_MIGRATIONS = (m001_tables, m002_packed_bodies, m003_batches, m004_erasing, m005_one_form)


def migrate(db: Connection) -> None:
    """Apply the migrations that a database lacks, each in one transaction with its record."""
    applied = _applied(db)
    for migration in _MIGRATIONS:
        if migration.__name__ not in applied:
            with db.transaction():
                db.execute(_APPLIED)
                migration(db)
                db.execute(
                    "INSERT INTO _sqlite_migrations VALUES (NULL, ?, ?, ?)",
                    [_SET, migration.__name__, str(datetime.now(UTC))],
                )


def is_newer(db: Connection) -> bool:
    """Whether a database has had a migration that this version does not know."""
    return bool(_applied(db) - {migration.__name__ for migration in _MIGRATIONS})


def _applied(db: Connection) -> set[str]:
    if not db.query("SELECT 1 FROM sqlite_master WHERE name = '_sqlite_migrations'"):
        return set()
    rows = db.query("SELECT name FROM _sqlite_migrations WHERE migration_set = ?", [_SET])
    return {row["name"] for row in rows}
