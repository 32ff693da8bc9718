"""Runs, their finished units and their results."""

import json
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...domain import VERSION, Json, TraitscopeError, UnknownChoice, from_json, to_json
from ...domain.lazy import LazyMapping
from ...domain.packing import pack
from ...llm.batches.records import Batch
from ...runs.released import as_it_ran
from ...runs.run import Run
from ...runs.waiting import Waiting
from .batches import awaited
from .database import Guard, Store, encode
from .owners import is_alive, this_process
from .pins import PINS

INTERRUPTED = "Its process ended before the run did."

_IN_COLUMNS = ("id", "kind", "dataset", "created", "status")
_Runs = list[Run]  # within `StoredRuns`, `list` is a method


class StoredRuns:
    def __init__(self, db: Store, guard: Guard) -> None:
        self._db, self._guard = db, guard

    def create(self, **fields: Any) -> Run:
        """Record a new, queued run."""
        now = time.time()
        run = Run(secrets.token_hex(4), status="queued", created=now, version=VERSION, **fields)
        self.insert(run)
        return run

    def insert(self, run: Run, units: Iterable[tuple[str, Json | bytes]] = ()) -> None:
        """Store a run as given, with its summary and units."""
        row = {name: getattr(run, name) for name in _IN_COLUMNS}
        row |= {"owner": this_process(), "heartbeat": time.time(), "cancel": 0, "body": _body(run)}
        with self._db.write():
            if not self._db.insert_new("runs", row):
                raise TraitscopeError(f"The run {run.id} is already in this workspace.")
            self.save(run)
            for unit, body in units:
                self.keep_unit(run.id, unit, body)

    def get(self, run_id: str, *, summary: bool = True) -> Run:
        rows = self._db.read("SELECT * FROM runs WHERE id = ?", [run_id])
        if not rows:
            raise UnknownChoice("run", run_id, [run.id for run in self.list()])
        run = self.with_batches(_run(rows[0]))
        if not summary:
            return run
        stored = self._db.body("SELECT body FROM summaries WHERE run = ?", [run_id])
        return replace(run, summary=stored or {})

    def list(self, kind: str | None = None, dataset: str | None = None) -> _Runs:
        """Runs, latest first, without their summaries. `dataset` is a fingerprint."""
        rows = self._db.read(
            """SELECT * FROM runs WHERE kind = coalesce(?, kind) AND dataset = coalesce(?, dataset)
               ORDER BY created DESC""",
            [kind, dataset],
        )
        batches = awaited(self._db)
        return [_waiting(_run(row), batches.get(row["id"])) for row in rows]

    def with_batches(self, run: Run) -> Run:
        """The run as `waiting`, if it has batches out. Its own record may lag behind theirs."""
        return _waiting(run, awaited(self._db, run.id).get(run.id))

    def is_attended(self, run_id: str) -> bool:
        """Whether the run exists, and a living process has it."""
        rows = self._db.read("SELECT * FROM runs WHERE id = ?", [run_id])
        return any(_run(row).active for row in rows)

    def units(self, run_id: str) -> dict[str, Json]:
        """Every finished unit at once, by name. For a run of any size, use `lazy_units`."""
        rows = self._db.read("SELECT unit, body FROM units WHERE run = ? ORDER BY unit", [run_id])
        return {row["unit"]: self._db.decoded(row["body"]) for row in rows}

    def lazy_units(self, run_id: str) -> Mapping[str, Json]:
        """The units that are finished by now, in order of name, each read when asked for."""

        def read(unit: str) -> Json:
            if (body := self.unit(run_id, unit)) is None:
                raise TraitscopeError(f"The run {run_id} was deleted or restarted just now.")
            return body

        rows = self._db.read("SELECT unit FROM units WHERE run = ? ORDER BY unit", [run_id])
        return LazyMapping((row["unit"] for row in rows), read)

    def unit_names(self, run_id: str) -> Sequence[str]:
        """The finished units, in the order in which they ended."""
        rows = self._db.read("SELECT unit FROM units WHERE run = ? ORDER BY rowid", [run_id])
        return [row["unit"] for row in rows]

    def unit(self, run_id: str, unit: str) -> Json | None:
        sql = "SELECT body FROM units WHERE run = ? AND unit = ?"
        body: Json | None = self._db.body(sql, [run_id, unit])
        return body

    def keep_unit(self, run_id: str, unit: str, body: Json | bytes) -> None:
        """Store a unit, packed already or not. One that is done again replaces the earlier."""
        packed = body if isinstance(body, bytes) else pack(body)
        sql = "INSERT INTO units VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body"
        with self._db.write() as db:
            db.execute(sql, [run_id, unit, packed])

    def drop_units(self, run_id: str) -> None:
        with self._db.write() as db:
            db.execute("DELETE FROM units WHERE run = ?", [run_id])

    def claim(self, run_id: str, status: str = "running", owner: str = "") -> Run:
        """Give the run to an owner (by default this process), unless a living one has it."""
        with self._db.write() as db:
            rows = list(db.query("SELECT * FROM runs WHERE id = ?", [run_id]))
            run = _run(rows[0]) if rows else self.get(run_id)
            if run.status == "running" or (run.active and rows[0]["owner"] != this_process()):
                raise TraitscopeError(f"The run {run_id} is already running.")
            # A queued run keeps a cancellation that arrived before its process had started.
            cancel = rows[0]["cancel"] if run.active else 0
            db.execute(
                "UPDATE runs SET status = ?, owner = ?, heartbeat = ?, cancel = ? WHERE id = ?",
                [status, owner or this_process(), time.time(), cancel, run_id],
            )
        return replace(run, status=status)

    def hand_over(self, run_id: str, token: str, owner: str) -> bool:
        """Move a run that `token` holds to `owner`, and say whether the token still held it."""
        sql = "UPDATE runs SET owner = ?, heartbeat = ? WHERE id = ? AND owner = ?"
        with self._db.write() as db:
            return db.execute(sql, [owner, time.time(), run_id, token]).rowcount > 0

    def save(self, run: Run) -> int:
        """Store the run's state as a heartbeat, and say how often it has been asked to stop."""
        with self._db.write() as db:
            db.execute(
                "UPDATE runs SET status = ?, heartbeat = ?, body = ? WHERE id = ?",
                [run.status, time.time(), _body(run), run.id],
            )
            if run.summary:
                row = [run.id, encode(run.summary)]
                db.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?)", row)
            asked = db.execute("SELECT cancel FROM runs WHERE id = ?", [run.id]).fetchone()
        return int(asked[0]) if asked else 1

    def cancel(self, run_id: str, *, abandon: bool | None = None) -> None:
        """Ask the run to stop. What it has finished stays, and it can be resumed.

        It waits for its calls in flight unless told to `abandon` them, as a second request does.
        """
        self._guard("Cancelling a run")
        if (run := self.get(run_id, summary=False)).waiting and not run.active:
            raise TraitscopeError(
                f"The run {run_id} has no process to cancel its batches. Use Workspace.cancel."
            )
        with self._db.write() as db:
            requests = {None: "cancel + 1", False: "max(cancel, 1)", True: "2"}[abandon]
            db.execute(f"UPDATE runs SET cancel = {requests} WHERE id = ?", [run_id])

    def delete(self, run_id: str) -> None:
        """Remove a run and its results. Profiles and model calls stay: other runs share them."""
        self._guard("Deleting a run")
        run = self.get(run_id, summary=False)
        run.require_no_batches()
        if run.active:
            raise TraitscopeError(f"The run {run_id} is still running. Cancel it first.")
        with self._db.write() as db:
            self.drop_units(run_id)
            db.execute("DELETE FROM documents WHERE kind = ? AND key = ?", [PINS, run_id])
            db.execute("DELETE FROM batches WHERE run = ?", [run_id])
            db.execute("DELETE FROM summaries WHERE run = ?", [run_id])
            db.execute("DELETE FROM runs WHERE id = ?", [run_id])


def _body(run: Run) -> str:
    fields = to_json(replace(run, summary={}, waiting=None))
    return encode({name: value for name, value in fields.items() if name not in _IN_COLUMNS})


def _waiting(run: Run, batches: Sequence[Batch] | None) -> Run:
    if not batches:
        return replace(run, waiting=None)
    return replace(
        run,
        status="queued" if run.status == "queued" else "waiting",
        message=run.message if run.status == "stopped" else "",
        waiting=Waiting.on(batches, attended=run.active),
    )


def _run(row: Mapping[str, Any]) -> Run:
    run = from_json(Run, json.loads(row["body"]) | {name: row[name] for name in _IN_COLUMNS})
    if run.status == "waiting" or (run.active and not is_alive(row["owner"], row["heartbeat"])):
        run = replace(run, status="interrupted", message=INTERRUPTED)
    left = run.seconds_left if run.status == "running" else None
    return replace(run, spec=as_it_ran(run.kind, run.spec), seconds_left=left)
