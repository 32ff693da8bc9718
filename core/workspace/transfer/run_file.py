"""The run file format: a zip archive, with a manifest of its contents and their checksums."""

import hashlib
import io
import json
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeVar, cast

from pydantic import ValidationError

from ...datasets.storage import layout
from ...domain import VERSION, Json, TraitscopeError, from_json
from ...domain.codec import json_text
from ...domain.wording import count

T = TypeVar("T")

FORMAT = "traitscope.run"
FORMAT_VERSION = 2
LISTS = ("units", "profiles", "policies", "calls", "documents", "sets")  # each is JSON Lines

_MANIFEST = "manifest.json"
_README = "README.txt"
_RUN = "run.json"
_DATASET = "dataset"
_LARGEST_MANIFEST = 1 << 20
_CHUNK = 1 << 20
_LONGEST_LINE = 1 << 28
_STORED_PACKED = ("units.jsonl", "profiles.jsonl", "policies.jsonl")
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


@dataclass(frozen=True)
class RunContents:
    """Counts of the user data in a run file, so that people know what they are sharing.

    `events` counts training and held-out events. `reviews` are the users' review texts, and
    `trait_reviews` the judgements made on an audit; `reviews_left_out` counts those that an import
    skipped. With `quotes_unfinished`, the prompts may also be about users whom the run began and
    did not finish.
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
    quotes_unfinished: bool = False

    @property
    def sentence(self) -> str:
        """The counts in words."""
        calls = f"{self.calls:,} prompts with their replies" if self.calls else "no model calls"
        others = "no other user's history, and no key."
        if self.quotes_unfinished:
            others = "no key. Its prompts quote the histories of users whom the run did not finish."
            if not self.users:
                return f"It holds {calls}, and {others}"
        if not self.users:
            return f"It holds no real user's data, {calls}, and no key."
        return (
            f"It holds the ids and whole histories of {count(self.users, 'user')} "
            f"({self.events:,} events, "
            f"{self.ratings:,} ratings, {self.reviews:,} review texts), {self.profiles:,} "
            f"profiles, {calls}, and the catalogue of {self.items:,} items. "
            f"It holds {others}{self._reviews_sentence}"
        )

    @property
    def _reviews_sentence(self) -> str:
        if not self.trait_reviews:
            return ""
        text = f" It carries the audit's {count(self.trait_reviews, 'review')}, with any notes."
        if self.reviews_left_out:
            text += (
                f" Left out: {self.reviews_left_out:,}, of users for whom you have your own "
                "reviews or profile set."
            )
        return text


@dataclass(frozen=True)
class _Member:
    size: int
    sha256: str


@dataclass(frozen=True)
class _Manifest:
    contents: RunContents
    files: dict[str, _Member]
    version: int


_LISTS = {f"{part}.jsonl": part for part in LISTS}
_ALLOWED = {_README, _RUN, *_LISTS, *(f"{_DATASET}/{name}" for name in layout.FILES)}


@dataclass(frozen=True)
class RunFile:
    """An open run file that matches its checksums. `dataset` is the folder of its data, if any."""

    name: str
    version: int
    run: Json
    contents: RunContents
    dataset: Path | None
    archive: zipfile.ZipFile

    def read(self, part: str, kind: type[T]) -> Iterator[T]:
        """Parse one of `LISTS` line by line. A line that is no `kind` raises `ValueError`."""
        member = cast(io.RawIOBase, self.archive.open(f"{part}.jsonl"))
        with io.BufferedReader(member, _CHUNK) as file:  # its own lines come 512 bytes at a time
            while line := file.readline(_LONGEST_LINE):
                yield from_json(kind, json.loads(line))


def write_run(
    target: IO[bytes],
    run: Json,
    lines: Mapping[str, Iterable[bytes]],
    contents: RunContents,
    dataset: Path | None,
    secrets: Sequence[str] = (),
) -> None:
    """Write a run file. `lines` has the JSON of each of `LISTS`, and `dataset` is a folder.

    `secrets` are blanked wherever they appear, in case a server echoed one in a reply.
    """

    def encoded(text: bytes) -> bytes:
        for secret in secrets:
            text = text.replace(json_text(secret)[1:-1], b"[key]")
        return text + b"\n"

    readme = (
        f"A Traitscope run: {run['title']}\n\n{contents.sentence}\n\n"
        "Open it with: traitscope runs import FILE\n"
    )
    members: dict[str, Iterator[bytes]] = {
        _README: iter([readme.encode()]),
        _RUN: map(encoded, [json_text(run)]),
        **{name: map(encoded, lines[part]) for name, part in _LISTS.items()},
    }
    if dataset:
        for name in layout.FILES:
            path = dataset / name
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


@contextmanager
def read_run(source: IO[bytes], name: str, folder: Path) -> Iterator[RunFile]:
    """Open a run file, and verify its checksums.

    The lists stay in the archive, and the rest is extracted to the empty `folder`.
    """
    with _opened(source, name) as archive:
        manifest = _manifest(archive, name)
        needed = sum(
            archive.getinfo(member).compress_size if member in _STORED_PACKED else expected.size
            for member, expected in manifest.files.items()
        )
        # It is held three times at once: checked, in the database's log, and in the database.
        if needed > shutil.disk_usage(folder).free // 3:
            raise refused(name, f"unpacks to {needed / 1e9:.1f} GB, too much for the disk")
        for member, expected in manifest.files.items():
            if not _matches(archive, member, expected):
                raise refused(name, f"is damaged: {member} does not match its checksum")
            if member not in _LISTS:
                archive.extract(member, folder)
        run = from_json(Json, json.loads((folder / _RUN).read_bytes()))
        dataset = folder / _DATASET
        data = dataset if dataset.is_dir() else None
        yield RunFile(name, manifest.version, run, manifest.contents, data, archive)


def refused(name: str, problem: str) -> TraitscopeError:
    """Make the error for a file that can't be imported. `problem` follows the file's name."""
    return TraitscopeError(f"{name} {problem}. Nothing was imported.")


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(_CHUNK), b"")


def _add(archive: zipfile.ZipFile, name: str, chunks: Iterator[bytes]) -> Json:
    checksum = hashlib.sha256()
    size = 0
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
    if body.get("version") not in range(1, FORMAT_VERSION + 1):
        raise refused(
            name,
            f"has format version {body.get('version')}, and this Traitscope ({VERSION}) reads "
            f"up to version {FORMAT_VERSION}. Upgrade Traitscope to open it",
        )
    manifest = from_json(_Manifest, body)
    listed = set(manifest.files)
    if missing := (listed - present) | ({_RUN, *_LISTS} - listed):
        raise refused(name, f"is damaged: {min(missing)} is missing")
    if foreign := (listed - _ALLOWED) | (present - listed - {_MANIFEST}):
        raise refused(name, f"holds '{min(foreign)}', which is no part of a run file")
    return manifest


def _matches(archive: zipfile.ZipFile, member: str, expected: _Member) -> bool:
    if archive.getinfo(member).file_size != expected.size:
        return False
    checksum = hashlib.sha256()
    with archive.open(member) as file:
        while chunk := file.read(_CHUNK):
            checksum.update(chunk)
    return checksum.hexdigest() == expected.sha256
