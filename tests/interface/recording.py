"""A recording of what commands print and write, without what differs from one time to the next."""

import json
import re
import sys
from pathlib import Path
from zipfile import ZipFile

from tests.interface.project import Project

REPOSITORY = Path(__file__).resolve().parents[2]

# Keys whose values come from the clock, or say which process did the work.
_CLOCK_KEYS = {"created", "seconds", "seconds_left", "latency", "attempt_began", "exported"}
_PORT = re.compile(r"(?<=127\.0\.0\.1:)\d+")
_DIGEST = re.compile(r"\b[0-9a-f]{20,}\b")


class Recording:
    """Named entries of JSON data, made by running commands in a project."""

    def __init__(self, folder, server):
        self.folder = folder
        self.server = server
        self.project = Project(folder / "project")
        self.entries = {}
        self._placeholders = {str(folder): "<folder>", str(REPOSITORY): "<repository>"}

    def keep(self, name, value):
        assert name not in self.entries, f"two entries are named {name}"
        self.entries[name] = json.loads(json.dumps(value))

    def command(self, name, command, code=0):
        """Record a command's exit code and JSON, and any requests that it sent to the server.

        Warns of an exit code other than `code`, unless that is None. Returns the JSON document,
        which is empty if the command printed none.
        """
        self.server.requests.clear()
        outcome = self.project.run(f"{command} --json")
        if code is not None and outcome.code != code:
            print(f"{name}: exit code {outcome.code}: {outcome.err[-300:]}", file=sys.stderr)
        document = outcome.json if outcome.out else {}
        entry = {"exit code": outcome.code, "json": document}
        if outcome.code == 2:
            entry["error"] = outcome.err.rpartition("Error: ")[2].strip()
        self.keep(name, entry)
        if self.server.requests:
            self.keep(f"{name}: requests", _requests_by_purpose(self.server.requests))
        return document

    def run(self, name, command, code=0):
        """Record a command that makes a run, and that run's file. Returns the run's id."""
        run_id = self.command(name, command, code).get("id", "missing")
        self.name_run(run_id, name)
        self.run_file(name, run_id)
        return run_id

    def name_run(self, run_id, name):
        """Have a run's random id recorded as a name."""
        self._placeholders.setdefault(run_id, f"<run {name}>")

    def run_file(self, name, run_id):
        """Export a run to `run.zip`, and record each of the JSON members."""
        outcome = self.project.run(f"runs export {run_id} --out run.zip")
        if outcome.code:
            self.keep(f"{name}: run file", outcome.err)
            return
        members = {}
        with ZipFile(self.project.folder / "run.zip") as archive:
            for member in archive.namelist():
                if member.endswith(".json"):
                    members[member] = json.loads(archive.read(member))
                elif member.endswith(".jsonl"):
                    members[member] = [json.loads(row) for row in archive.read(member).splitlines()]
        manifest = members["manifest.json"]
        manifest["files"] = sorted(manifest["files"])  # their checksums cover ids and times
        calls = members.pop("calls.jsonl", [])
        self.keep(f"{name}: run file", members)
        if calls:
            self.keep(f"{name}: call keys", sorted(call["key"] for call in calls))
            timeless = [call | {"key": "", "time": 0} for call in calls]
            self.keep(f"{name}: calls", sorted(timeless, key=_call_order))

    def file(self, name, file_name):
        """Record a text file that a command wrote. JSON Lines are recorded as data."""
        text = self.project.read(file_name)
        if file_name.endswith(".jsonl"):
            self.keep(name, [json.loads(line) for line in text.splitlines()])
        else:
            self.keep(name, text)

    def hide_digests(self, prefix):
        """Blank the call keys and profile ids in the entries whose names begin with `prefix`."""
        for name, value in self.entries.items():
            if name.startswith(prefix):
                self.entries[name] = json.loads(_DIGEST.sub("<digest>", json.dumps(value)))

    def text(self):
        """The entries as JSON, with placeholders for run ids, times, ports and paths."""
        text = json.dumps(_without_times(self.entries), indent=1, ensure_ascii=False)
        for value, placeholder in self._placeholders.items():
            if value != "missing":
                text = text.replace(value, placeholder)
        return _PORT.sub("<port>", text) + "\n"


def _call_order(call):
    return json.dumps([call.get(key) for key in ("purpose", "messages", "repeat", "reply")])


def _requests_by_purpose(requests):
    """The requests' bodies, in an order that does not depend on which was sent first."""
    grouped = {}
    for seen in sorted(requests, key=lambda seen: json.dumps(seen.body, sort_keys=True)):
        purpose = seen.purpose if seen.schema else "text"
        grouped.setdefault(f"{seen.path} {purpose}", []).append(seen.body)
    return grouped


def _without_times(value):
    if isinstance(value, list):
        return [_without_times(item) for item in value]
    if isinstance(value, dict):
        return {
            key: "<time>" if key in _CLOCK_KEYS else _without_times(item)
            for key, item in value.items()
        }
    return value
