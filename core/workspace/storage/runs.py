"""The stored runs, with their finished units and their summaries."""

import json
import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...domain import VERSION, Json, TraitscopeError, UnknownChoice, from_json, to_json
from ...domain.lazy import LazyMapping
from ...domain.packing import pack
from ...llm.batches.records import Batch
from ...runs.run import Run, Waiting
from .batches import awaited
from .database import Guard, Store, encode
from .documents import IMPORTED_RUN, PINS, REPORT_WORDS
from .erasure_requests import request_erasure
from .owners import Owners, this_process

INTERRUPTED = "Its process ended before the run did."

_IN_COLUMNS = ("id", "kind", "dataset", "created", "status")
_Runs = list[Run]  # within `StoredRuns`, `list` is a method


class StoredRuns:
    """The workspace's runs. `after_delete` is called once a run has been deleted."""

    def __init__(self, db: Store, guard: Guard) -> None:
        self._db = db
        self._guard = guard
        self._owners = Owners(db.path.parent)
        self.after_delete: Callable[[], None] = lambda: None

    def create(self, **fields: Any) -> Run:
        """Record a new, queued run."""
        now = time.time()
        run = Run(secrets.token_hex(4), status="queued", created=now, version=VERSION, **fields)
        self.insert(run)
        return run

    def insert(self, run: Run, units: Iterable[tuple[str, Json | bytes]] = ()) -> None:
        """Store a run as given, with its summary and units."""
        row = {name: getattr(run, name) for name in _IN_COLUMNS}
        row |= {"owner": this_process(), "cancel": 0, "body": _body(run)}
        self._owners.hold()
        with self._db.write():
            if not self._db.insert_new("runs", row):
                raise TraitscopeError(f"The run {run.id} is already in this workspace.")
            self.save(run)
            for unit, body in units:
                self.keep_unit(run.id, unit, body)

    def get(self, run_id: str, *, summary: bool = True) -> Run:
        """Read a run by its id. Without `summary`, its results are not read."""
        rows = self._db.read("SELECT * FROM runs WHERE id = ?", [run_id])
        if not rows:
            raise UnknownChoice("run", run_id, [run.id for run in self.list()])
        run = self.with_batches(self._run(rows[0]))
        if not summary:
            return run
        stored = self._db.body("SELECT body FROM summaries WHERE run = ?", [run_id])
        return replace(run, summary=stored or {})

    def list(self, kind: str | None = None, dataset: str | None = None) -> _Runs:
        """List the runs, latest first, without their summaries. `dataset` is a fingerprint."""
        rows = self._db.read(
            """SELECT * FROM runs WHERE kind = coalesce(?, kind) AND dataset = coalesce(?, dataset)
               ORDER BY created DESC""",
            [kind, dataset],
        )
        batches = awaited(self._db)
        return [_waiting(self._run(row), batches.get(row["id"])) for row in rows]

    def with_batches(self, run: Run) -> Run:
        """Return the run marked as `waiting` if it has uncollected batches."""
        return _waiting(run, awaited(self._db, run.id).get(run.id))

    def is_attended(self, run_id: str) -> bool:
        """Say whether the run exists and a live process is working on it."""
        rows = self._db.read("SELECT * FROM runs WHERE id = ?", [run_id])
        return any(self._run(row).active for row in rows)

    def units(self, run_id: str) -> dict[str, Json]:
        """Read all of a run's finished units, by name. For a large run, use `lazy_units`."""
        rows = self._db.read("SELECT unit, body FROM units WHERE run = ? ORDER BY unit", [run_id])
        return {row["unit"]: self._db.decoded(row["body"]) for row in rows}

    def lazy_units(self, run_id: str) -> Mapping[str, Json]:
        """Return the units finished so far, in order of name. Each is read when looked up."""

        def read(unit: str) -> Json:
            if (body := self.unit(run_id, unit)) is None:
                raise TraitscopeError(f"The run {run_id} was deleted or restarted just now.")
            return body

        rows = self._db.read("SELECT unit FROM units WHERE run = ? ORDER BY unit", [run_id])
        return LazyMapping((row["unit"] for row in rows), read)

    def unit_names(self, run_id: str) -> Sequence[str]:
        """List the names of the finished units, in the order in which they ended."""
        rows = self._db.read("SELECT unit FROM units WHERE run = ? ORDER BY rowid", [run_id])
        return [row["unit"] for row in rows]

    def unit(self, run_id: str, unit: str) -> Json | None:
        """Read one finished unit, or return None if there is none."""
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
        """Delete all of a run's finished units."""
        with self._db.write() as db:
            db.execute("DELETE FROM units WHERE run = ?", [run_id])

    def claim(self, run_id: str, status: str = "running", owner: str = "") -> Run:
        """Give the run to an owner, by default this process. Raise if a live one has it."""
        self._owners.hold()
        with self._db.write() as db:
            rows = db.query("SELECT * FROM runs WHERE id = ?", [run_id])
            run = self._run(rows[0]) if rows else self.get(run_id)
            if run.status == "running" or (run.active and rows[0]["owner"] != this_process()):
                raise TraitscopeError(f"The run {run_id} is already running.")
            # A queued run keeps a cancellation that arrived before its process had started.
            cancel = rows[0]["cancel"] if run.active else 0
            db.execute(
                "UPDATE runs SET status = ?, owner = ?, cancel = ? WHERE id = ?",
                [status, owner or this_process(), cancel, run_id],
            )
        return replace(run, status=status)

    def hand_over(self, run_id: str, token: str, owner: str) -> bool:
        """Move a run that `token` holds to `owner`, and say whether the token still held it."""
        self._owners.hold()
        sql = "UPDATE runs SET owner = ? WHERE id = ? AND owner = ?"
        with self._db.write() as db:
            return db.execute(sql, [owner, run_id, token]).rowcount > 0

    def is_held_by(self, run_id: str, token: str) -> bool:
        """Say whether a token from `new_token` still owns the run."""
        return bool(self._db.read("SELECT 1 FROM runs WHERE id = ? AND owner = ?", [run_id, token]))

    def save(self, run: Run) -> int:
        """Store the run's state, and return how often it has been asked to stop.

        A run that has been deleted counts as asked once.
        """
        with self._db.write() as db:
            db.execute(
                "UPDATE runs SET status = ?, body = ? WHERE id = ?",
                [run.status, _body(run), run.id],
            )
            asked = db.execute("SELECT cancel FROM runs WHERE id = ?", [run.id]).fetchone()
            if asked and run.summary:
                row = [run.id, encode(run.summary)]
                db.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?)", row)
        return int(asked[0]) if asked else 1

    def cancel(self, run_id: str, *, abandon: bool | None = None) -> None:
        """Ask the run to stop. What it has finished stays, and it can be resumed.

        It waits for its calls in flight unless told to `abandon` them, as a second request does.
        """
        self._guard("Cancelling a run")
        run = self.get(run_id, summary=False)
        if run.waiting and not run.active:
            raise TraitscopeError(
                f"The run {run_id} has no process to cancel its batches. Use Workspace.cancel."
            )
        # The column counts requests to stop: the first waits for calls, the second abandons them.
        if abandon is None:
            requests = "cancel + 1"
        elif abandon:
            requests = "2"
        else:
            requests = "max(cancel, 1)"
        with self._db.write() as db:
            db.execute(f"UPDATE runs SET cancel = {requests} WHERE id = ?", [run_id])

    def delete(self, run_id: str) -> None:
        """Remove a run and its results.

        Profiles and model calls stay for other runs, unless this was the last use of its data.
        """
        self._guard("Deleting a run")
        run = self.get(run_id, summary=False)
        run.require_no_batches()
        if run.active:
            raise TraitscopeError(f"The run {run_id} is still running. Cancel it first.")
        with self._db.write() as db:
            self.drop_units(run_id)
            db.execute(
                "UPDATE calls SET dataset = ?, imported = imported OR ? WHERE run = ?",
                [run.dataset, run.imported, run_id],
            )
            for kind in (PINS, IMPORTED_RUN, REPORT_WORDS):
                db.execute("DELETE FROM documents WHERE kind = ? AND key = ?", [kind, run_id])
            db.execute("DELETE FROM batches WHERE run = ?", [run_id])
            db.execute("DELETE FROM summaries WHERE run = ?", [run_id])
            db.execute("DELETE FROM runs WHERE id = ?", [run_id])
            request_erasure(self._db, run.dataset)
        with suppress(OSError):  # on Windows its worker may still be closing it
            (self._db.path.parent / "logs" / f"{run_id}.log").unlink()
        self.after_delete()

    def _run(self, row: Mapping[str, Any]) -> Run:
        """Make a run from its row. One whose owner has died is reported as interrupted."""
        run = from_json(Run, json.loads(row["body"]) | {name: row[name] for name in _IN_COLUMNS})
        if run.active and not self._owners.is_alive(row["owner"]):
            # Its owner may have stored its end, or handed it over, since the row was read.
            for latest in self._db.read("SELECT * FROM runs WHERE id = ?", [run.id]):
                if latest != row:
                    return self._run(latest)
            run = replace(run, status="interrupted", message=INTERRUPTED)
        elif run.status == "waiting":
            run = replace(run, status="interrupted", message=INTERRUPTED)
        left = run.seconds_left if run.status == "running" else None
        return replace(run, seconds_left=left)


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
