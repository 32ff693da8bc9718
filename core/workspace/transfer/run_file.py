"""A whole run as one zip file, with a manifest that says what it holds and proves it intact."""

import hashlib
import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import IO, Any

from pydantic import ValidationError

from ...datasets.storage import layout
from ...domain import VERSION, Json, TraitscopeError, from_json

FORMAT = "traitscope.run"
FORMAT_VERSION = 1

_MANIFEST, _README, _RUN, _DATASET = "manifest.json", "README.txt", "run.json", "dataset"
_LARGEST_MANIFEST = 1 << 20
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Bundle:
    """A run and all that it refers to, as JSON. Each list is one JSON Lines member."""

    run: Json
    units: list[Json] = field(default_factory=list)
    profiles: list[Json] = field(default_factory=list)
    policies: list[Json] = field(default_factory=list)
    calls: list[Json] = field(default_factory=list)
    documents: list[Json] = field(default_factory=list)
    sets: list[Json] = field(default_factory=list)


@dataclass(frozen=True)
class RunContents:
    """What a run file holds of its users. `events` counts training and held-out events.

    `reviews` are the users' texts, and `trait_reviews` the judgements made on an audit. An import
    says how many of those it left out.
    """

    users: int = 0
    events: int = 0
    ratings: int = 0
    reviews: int = 0
    items: int = 0
    profiles: int = 0
    calls: int = 0
    trait_reviews: int = 0
    reviews_left_out: int = 0

    @property
    def sentence(self) -> str:
        calls = f"{self.calls:,} prompts with their replies" if self.calls else "no model calls"
        if not self.users:
            return f"It holds no real user's data, {calls}, and no key."
        return (
            f"It holds the ids and whole histories of {self.users:,} "
            f"user{'s' * (self.users != 1)} ({self.events:,} events, "
            f"{self.ratings:,} ratings, {self.reviews:,} review texts), {self.profiles:,} "
            f"profiles, {calls}, and the catalogue of {self.items:,} items. It holds no other "
            f"user's history, and no key.{self._reviews_sentence}"
        )

    @property
    def _reviews_sentence(self) -> str:
        count = self.trait_reviews
        said = f" It carries the audit's {count:,} review{'s' * (count != 1)}, with any notes."
        if self.reviews_left_out:
            said += (
                f" Left out: {self.reviews_left_out:,}, of users for whom you have your own "
                "reviews or profile set."
            )
        return said if count else ""


@dataclass(frozen=True)
class _Member:
    size: int
    sha256: str


@dataclass(frozen=True)
class _Manifest:
    contents: RunContents
    files: dict[str, _Member]


_LISTS = {f"{part.name}.jsonl": part.name for part in fields(Bundle) if part.name != "run"}
_ALLOWED = {_README, _RUN, *_LISTS, *(f"{_DATASET}/{name}" for name in layout.FILES)}


def write_run(
    target: IO[bytes],
    bundle: Bundle,
    contents: RunContents,
    dataset: Path | None,
    secrets: Sequence[str] = (),
) -> None:
    """`secrets` are blanked wherever they appear, in case a server echoed one in a reply."""

    def encoded(body: Json) -> bytes:
        text = json.dumps(body, separators=(",", ":"))
        for secret in secrets:
            text = text.replace(json.dumps(secret)[1:-1], "[key]")
        return text.encode() + b"\n"

    readme = (
        f"A Traitscope run: {bundle.run['title']}\n\n{contents.sentence}\n\n"
        "Open it with: traitscope runs import FILE\n"
    )
    members: dict[str, Iterator[bytes]] = {
        _README: iter([readme.encode()]),
        _RUN: map(encoded, [bundle.run]),
        **{name: map(encoded, getattr(bundle, part)) for name, part in _LISTS.items()},
    }
    for path in (dataset / name for name in layout.FILES) if dataset else ():
        if path.exists():
            members[f"{_DATASET}/{path.name}"] = _chunks(path)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        files = {name: _add(archive, name, chunks) for name, chunks in members.items()}
        manifest = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "traitscope": VERSION,
            "user_data": contents.sentence,
            "contents": vars(contents),
            "files": files,
        }
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=2))


def read_run(source: IO[bytes], name: str, folder: Path) -> tuple[Bundle, RunContents, Path | None]:
    """Unpack into the empty `folder`, checking every byte. The path is that of the dataset."""
    with _opened(source, name) as archive:
        manifest = _manifest(archive, name)
        needed = sum(member.size for member in manifest.files.values())
        if needed > shutil.disk_usage(folder).free // 2:
            raise refused(name, f"unpacks to {needed / 1e9:.1f} GB, too much for the disk")
        for member, expected in manifest.files.items():
            _unpack(archive, member, expected, folder / member, name)
        parts: dict[str, Any] = {"run": json.loads((folder / _RUN).read_bytes())}
        for member, part in _LISTS.items():
            parts[part] = [json.loads(line) for line in (folder / member).read_bytes().splitlines()]
        bundle = from_json(Bundle, parts)
    dataset = folder / _DATASET
    return bundle, manifest.contents, dataset if dataset.is_dir() else None


def refused(name: str, problem: str) -> TraitscopeError:
    return TraitscopeError(f"{name} {problem}. Nothing was imported.")


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(1 << 20), b"")


def _add(archive: zipfile.ZipFile, name: str, chunks: Iterator[bytes]) -> Json:
    checksum, size = hashlib.sha256(), 0
    with archive.open(name, "w", force_zip64=True) as member:
        for chunk in chunks:
            checksum.update(chunk)
            size += member.write(chunk)
    return {"size": size, "sha256": checksum.hexdigest()}


@contextmanager
def _opened(source: IO[bytes], name: str) -> Iterator[zipfile.ZipFile]:
    is_zip = source.read(2) == b"PK"
    source.seek(0)
    if not is_zip:
        raise refused(name, "is not a Traitscope run file: it is not a zip archive")
    try:
        with zipfile.ZipFile(source) as archive:
            yield archive
    except ValidationError as error:
        raise refused(name, "is damaged: a part of it has the wrong shape") from error
    except _BROKEN as error:
        raise refused(name, f"is damaged or cut short ({error})") from error
    except OSError as error:
        if error.errno not in (None, 22):  # a damaged offset makes a seek fail with EINVAL
            raise
        raise refused(name, "is damaged: its table of contents is wrong") from error


def _manifest(archive: zipfile.ZipFile, name: str) -> _Manifest:
    present = {member for member in archive.namelist() if not member.endswith("/")}
    body = None
    if _MANIFEST in present and archive.getinfo(_MANIFEST).file_size <= _LARGEST_MANIFEST:
        body = json.loads(archive.read(_MANIFEST))
    if not isinstance(body, dict) or body.get("format") != FORMAT:
        raise refused(name, "is not a Traitscope run file: it has no manifest of ours")
    if body.get("version") != FORMAT_VERSION:
        raise refused(
            name,
            f"has format version {body.get('version')}, and this Traitscope ({VERSION}) reads "
            f"version {FORMAT_VERSION}. Upgrade Traitscope to open it",
        )
    manifest = from_json(_Manifest, body)
    listed = set(manifest.files)
    if missing := (listed - present) | ({_RUN, *_LISTS} - listed):
        raise refused(name, f"is damaged: {min(missing)} is missing")
    if foreign := (listed - _ALLOWED) | (present - listed - {_MANIFEST}):
        raise refused(name, f"holds '{min(foreign)}', which is no part of a run file")
    return manifest


def _unpack(archive: zipfile.ZipFile, member: str, expected: _Member, to: Path, name: str) -> None:
    if archive.getinfo(member).file_size == expected.size:
        to.parent.mkdir(exist_ok=True)
        with archive.open(member) as packed, to.open("w+b") as file:
            shutil.copyfileobj(packed, file)
            file.seek(0)
            if hashlib.file_digest(file, "sha256").hexdigest() == expected.sha256:
                return
    raise refused(name, f"is damaged: {member} does not match its checksum")
