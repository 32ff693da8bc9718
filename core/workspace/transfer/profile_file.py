"""The profile file format: JSON Lines, with one user's profile on each line."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from ...datasets import read_lines
from ...domain import Json, Policy, Profile, TraitscopeError, digest, from_json, to_json
from ...profiles import traits_from_text

SCHEMA = "traitscope.profile"
SCHEMA_VERSION = 1
EDITED = "Edited in a profile file."


@dataclass(frozen=True, slots=True)
class ProfileEntry:
    """One line of a profile file: a profile, with a policy for each task that was tested."""

    profile: Profile
    policies: tuple[Policy, ...] = ()


def write_profiles(entries: Iterable[ProfileEntry]) -> Iterator[str]:
    """Yield the lines of a profile file."""
    return json_lines(_line(entry) for entry in entries)


def json_lines(bodies: Iterable[Json]) -> Iterator[str]:
    """Yield each JSON object as one line of text."""
    # ASCII only, since some readers also end a line at U+2028 or U+0085.
    return (json.dumps(body, allow_nan=False) + "\n" for body in bodies)


def profile_file_lines(path: Path, encoding: str = "") -> Iterator[str] | None:
    """Return the lines of a profile file, or None if the file is of another kind.

    The file is opened only once, since it may be a pipe.
    """
    lines = read_lines(path, encoding)
    head = []
    for line in lines:
        head.append(line)
        if first := line.strip():
            is_profile = first.startswith("{") and f'"{SCHEMA}"' in first
            return chain(head, lines) if is_profile else None
    return None


def read_profiles(lines: Iterable[str], name: str) -> Iterator[ProfileEntry]:
    """Parse a profile file's lines. A line edited since its export becomes a new version."""
    users = set()
    for where, body in _bodies(lines, name):
        try:
            entry = _entry(body)
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"]))
            raise TraitscopeError(f"{where} has a wrong '{field}': {first['msg']}.") from None
        if entry.profile.user in users:
            raise TraitscopeError(f"{where} repeats user {entry.profile.user}.")
        users.add(entry.profile.user)
        yield entry


def _line(entry: ProfileEntry) -> Json:
    profile = entry.profile
    return {
        "schema": SCHEMA,
        "version": SCHEMA_VERSION,
        "user": profile.user,
        "text": _text(profile),
        **to_json(profile, compact=False),
        "policies": [to_json(policy) for policy in entry.policies],
        "checksum": _checksum(entry),
    }


def _text(profile: Profile) -> str:
    return "\n".join(trait.text for trait in profile.traits)


def _checksum(entry: ProfileEntry) -> str:
    return digest(to_json(entry))


def _bodies(lines: Iterable[str], name: str) -> Iterator[tuple[str, Json]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where = f"Line {number} of {name}"
        try:
            body = json.loads(line, parse_constant=lambda name: None)
        except (ValueError, RecursionError):
            raise TraitscopeError(
                f"{where} is not JSON. Each line must hold one whole profile."
            ) from None
        if not isinstance(body, dict) or body.get("schema") != SCHEMA:
            raise TraitscopeError(f"{where} is not a Traitscope profile.")
        if str(body.get("version")) not in (str(SCHEMA_VERSION), str(float(SCHEMA_VERSION))):
            raise TraitscopeError(
                f"{where} has schema version {body.get('version')}, and this Traitscope reads "
                f"version {SCHEMA_VERSION}. Upgrade Traitscope to import it."
            )
        yield where, body


def _entry(body: Json) -> ProfileEntry:
    entry = from_json(ProfileEntry, {"profile": body, "policies": body.get("policies", [])})
    profile = entry.profile
    intact = body.get("checksum") == _checksum(entry)
    text = _text(profile) if body.get("text") is None else body["text"]
    if intact and text == _text(profile):
        return entry
    if intact:  # only `text` was edited, so the traits are taken from it
        profile = replace(profile, traits=traits_from_text(str(text)), raw_pools=(), dropped=())
    if len({trait.id for trait in profile.traits}) < len(profile.traits):
        raise TraitscopeError(f"Two traits of user {profile.user} have the same id.")
    # The policies were measured on the old traits, so they are dropped.
    key = digest("edited", to_json(profile))
    return ProfileEntry(replace(profile, id=key, parent=profile.id, note=EDITED))
