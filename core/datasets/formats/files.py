"""The files behind some paths. Archives are read in place: nothing is ever unpacked to disk."""

import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, AnyStr

from ...domain import TraitscopeError
from . import limits

_GZIP = b"\x1f\x8b"
ZIP = b"PK\x03\x04"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ESCAPES = re.compile(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)")
FIRST_BLOCK = 1 << 20
BLOCK = 16 << 20
_FOLDER_DEPTH = 3


class DamagedFile(TraitscopeError):
    """A file is not as it was written, so another copy of it may work."""


class EmptyFile(TraitscopeError):
    """A file holds nothing, which is no fault in one of many parts."""


@dataclass(eq=False)
class SourceFile:
    """A file to import. It is not `chosen` if it only came along in a folder or an archive."""

    name: str
    size: int
    opener: Callable[[ExitStack], IO[bytes]]
    chosen: bool = True
    path: Path | None = None
    share_read: float = 0.0
    encodings: list[str] | None = None  # those that it may be in, once they are detected

    @property
    def plain_name(self) -> str:
        """The name in lower case, without folders or `.gz`."""
        return PurePosixPath(self.name).name.lower().removesuffix(".gz")

    def blocks(self) -> Iterator[bytes]:
        """The content, decompressed, in pieces. The first is small, for a quick look."""
        return self.read(lambda s: iter(lambda: s.read(BLOCK if s.tell() else FIRST_BLOCK), b""))

    def read(self, pieces: Callable[[IO[bytes]], Iterator[AnyStr]]) -> Iterator[AnyStr]:
        """The content, decompressed, as `pieces` cuts it."""
        try:
            with ExitStack() as stack:
                raw = stream = self.opener(stack)
                if raw.read(2) == _GZIP:
                    stream = stack.enter_context(gzip.GzipFile(fileobj=raw))  # type: ignore[arg-type]
                raw.seek(0)
                for block in pieces(stream):
                    check_expansion(self.name, stream.tell(), raw.tell())
                    self.share_read = raw.tell() / max(self.size, 1)
                    yield block
        except EOFError as error:
            raise truncated(self.name, "the compressed data stops short") from error
        except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
            raise DamagedFile(f"{self.name} is damaged ({error}). Get it again.") from error
        except NotImplementedError as error:
            raise TraitscopeError(f"Can't unpack {self.name}: {error}. Unpack it first.") from error
        except OSError as error:
            raise TraitscopeError(f"Can't read {self.name}: {error.strerror or error}.") from error

    def start(self) -> bytes:
        """Read the first bytes, which tell the format."""
        return next(self.blocks(), b"")

    def whole(self) -> bytes:
        """Read the whole content into memory."""
        return gathered(self.name, self.blocks())


def gathered(name: str, blocks: Iterable[bytes]) -> bytes:
    """Join blocks into one, refusing a file that is too large to hold whole."""
    content = io.BytesIO()
    for block in blocks:
        content.write(block)
        check_whole(name, content.tell())
    return content.getvalue()


def check_whole(name: str, size: int) -> None:
    """Refuse a file that is too large to hold in memory."""
    if size > limits.WHOLE_FILE_BYTES:
        raise TraitscopeError(
            f"{name} has to be read whole, and holds more than the limit of "
            f"{limits.WHOLE_FILE_BYTES // limits.MB} MB. Save it as CSV, JSON Lines or a plain "
            "Parquet file, which are read in pieces."
        )


def check_expansion(name: str, expanded: int, packed: int) -> None:
    """Refuse a compressed file that expands far more than any real log does."""
    if expanded > max(limits.EXPANSION_GRACE, limits.EXPANSION * packed):
        raise TraitscopeError(
            f"{name} expands to more than {limits.EXPANSION} times its size, which no real log "
            "does, so it was refused. If you trust it, unpack it first."
        )


def truncated(name: str, sign: str) -> TraitscopeError:
    """Make the error for a file that was cut short. `sign` says how that shows."""
    return DamagedFile(f"{name} is truncated: {sign}. Copy or download it again.")


def from_bytes(name: str, content: bytes) -> list[SourceFile]:
    """List the files in an upload: itself, or an archive's members."""
    return _unpacked(SourceFile(name, len(content), lambda _: io.BytesIO(content)))


def from_path(path: Path) -> list[SourceFile]:
    """List the files at a path: itself, or what a folder or an archive holds."""
    path = path.expanduser()
    if path.is_dir():
        return _in_folder(path)
    if not path.exists():
        raise TraitscopeError(f"There is no file or folder at {path}.")
    if not (path.is_file() or path.is_fifo()):
        raise TraitscopeError(f"{path} is not a regular file. Save its content to a file first.")
    return _unpacked(single_file(path))


def single_file(path: Path) -> SourceFile:
    """Take a file as it is, even an archive. A pipe is held in memory, as it reads only once."""
    try:
        if path.is_file():
            return _on_disk(path, path.name, chosen=True)
        content = path.read_bytes()
    except OSError as error:
        raise TraitscopeError(f"Can't read {path}: {error.strerror}.") from error
    return SourceFile(path.name, len(content), lambda _: io.BytesIO(content))


def _on_disk(path: Path, name: str, *, chosen: bool) -> SourceFile:
    name = name.encode(errors="replace").decode()
    size = path.stat().st_size
    return SourceFile(name, size, lambda stack: stack.enter_context(path.open("rb")), chosen, path)


def _in_folder(folder: Path) -> list[SourceFile]:
    found: list[SourceFile] = []
    for parent, folders, names in os.walk(folder):
        inside = Path(parent).relative_to(folder)
        deeper = len(inside.parts) < _FOLDER_DEPTH
        folders[:] = sorted(name for name in folders if deeper and not _is_hidden(name))
        for name in sorted(names):
            if not _is_hidden(name) and (path := Path(parent, name)).is_file():
                file = _on_disk(path, (inside / name).as_posix(), chosen=False)
                found += _unpacked(file) if name.lower().endswith(".zip") else [file]
        _check_count(str(folder), len(found))
    if not found:
        raise TraitscopeError(f"The folder {folder} is empty.")
    return found


def _unpacked(file: SourceFile) -> list[SourceFile]:
    """The members of a zip archive, or else the file itself."""
    with ExitStack() as stack:
        try:
            stream = file.opener(stack)
        except OSError as error:
            raise TraitscopeError(f"Can't read {file.name}: {error.strerror}.") from error
        if stream.read(4) not in (ZIP, b"PK\x05\x06"):
            return [file]
        members = checked_members(file.name, stream)
    if _WORKBOOK_PARTS & {member.filename for member in members}:
        return [file]
    members = [m for m in members if not any(map(_is_hidden, PurePosixPath(m.filename).parts))]
    if not members:
        raise TraitscopeError(f"The archive {file.name} is empty.")
    members.sort(key=lambda member: member.filename)
    return [_member(file, member, chosen=file.chosen and len(members) == 1) for member in members]


def checked_members(name: str, stream: IO[bytes]) -> list[zipfile.ZipInfo]:
    """List a zip archive's files, refusing one that is damaged or past the limits."""
    try:
        members = [member for member in zipfile.ZipFile(stream).infolist() if not member.is_dir()]
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise truncated(name, "the archive's table of contents is missing or damaged") from error
    _check_count(name, len(members))
    # Python reads no more of a member than it declares, so the declared sizes can be trusted.
    check_expansion(name, sum(member.file_size for member in members), stream.seek(0, os.SEEK_END))
    for member in members:
        if _ESCAPES.search(member.filename):
            raise TraitscopeError(
                f"{name} was refused: its entry '{member.filename}' points outside the archive."
            )
        if member.flag_bits & 1:
            raise TraitscopeError(f"{name} is protected by a password. Unpack it first.")
    return members


def _member(archive: SourceFile, member: zipfile.ZipInfo, *, chosen: bool) -> SourceFile:
    def opener(stack: ExitStack) -> IO[bytes]:
        opened = stack.enter_context(zipfile.ZipFile(archive.opener(stack)))
        return stack.enter_context(opened.open(member))

    return SourceFile(member.filename, member.file_size, opener, chosen)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _check_count(name: str, count: int) -> None:
    if count > limits.FILES:
        raise TraitscopeError(
            f"{name} holds more than {limits.FILES:,} files. Name the ones to import."
        )
