"""The public datasets that can be fetched by name, and the fetching."""

import hashlib
import re
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from ...domain import TraitscopeError
from ...domain.retry_after import retry_after

if TYPE_CHECKING:
    import httpx2

OnBytes = Callable[[int, int], None]
_ATTEMPTS = 4
_FIRST_WAIT, _LONGEST_WAIT = 1.0, 120.0  # in seconds; waits double
_GROUPLENS = "https://files.grouplens.org/datasets/movielens"
_MCAULEY = "https://mcauleylab.ucsd.edu/public_datasets/data/amazon_2023/raw"
_GROUPLENS_TERMS = (
    "GroupLens (Harper & Konstan 2015). Research use; no commercial use without permission."
)
_MCAULEY_TERMS = "McAuley Lab (Hou et al. 2024). No licence is stated."


@dataclass(frozen=True)
class RemoteFile:
    """A file to download. `checksum` is `ALGORITHM:HEX`, or empty where none is published."""

    url: str
    checksum: str = ""

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True)
class Download:
    """A public dataset that can be fetched by name, with its terms of use."""

    title: str
    about: str
    terms: str
    files: tuple[RemoteFile, ...]

    @property
    def verification(self) -> str:
        """A sentence on how the download is checked."""
        if all(file.checksum for file in self.files):
            return f"Checked against its known {self.files[0].checksum.partition(':')[0].upper()}."
        return "No checksum is published: only its length and gzip's own CRC are checked."


def _movielens(title: str, about: str, name: str, checksum: str) -> Download:
    file = RemoteFile(f"{_GROUPLENS}/{name}.zip", checksum)
    return Download(title, about, _GROUPLENS_TERMS, (file,))


def _amazon(title: str, about: str, category: str) -> Download:
    paths = (f"review_categories/{category}", f"meta_categories/meta_{category}")
    files = tuple(RemoteFile(f"{_MCAULEY}/{path}.jsonl.gz") for path in paths)
    return Download(title, about, _MCAULEY_TERMS, files)


DOWNLOADS = {
    "ml-1m": _movielens(
        "MovieLens 1M", "A million film ratings.", "ml-1m", "md5:c4d9eecfca2ab87c1945afe126590906"
    ),
    "amazon-beauty": _amazon("Amazon Beauty", "The 2023 reviews of All Beauty.", "All_Beauty"),
    "amazon-books": _amazon(
        "Amazon Books", "About 30 million reviews, from 2023: several gigabytes.", "Books"
    ),
    "ml-100k": _movielens(
        "MovieLens 100K", "100,000 film ratings.", "ml-100k", "md5:0e33842e24a9c977be4e0107933c0723"
    ),
    "ml-latest-small": _movielens(
        "MovieLens latest (small)",
        "100,836 film ratings by 610 users.",
        "ml-latest-small",
        "sha256:696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436",
    ),
}


def fetch(file: RemoteFile, folder: Path, on_bytes: OnBytes, mirror: str = "") -> Path:
    """Download into `folder`, continuing from what an earlier attempt left.

    `mirror` is the address of a folder that holds the same files.
    """
    import httpx2

    url = f"{mirror.rstrip('/')}/{file.name}" if mirror else file.url
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / file.name
    part = folder / f"{file.name}.part"
    with FileLock(folder / f".{file.name}.lock"):
        if target.exists() and _is_intact(target, file.checksum):
            return target
        failures = 0
        while True:
            before = _size(part)
            try:
                _transfer(url, part, on_bytes)
                break
            except (httpx2.InvalidURL, httpx2.UnsupportedProtocol) as error:
                raise TraitscopeError(f"'{url}' is not a web address.") from error
            except httpx2.HTTPError as error:
                # An attempt that got further is not held against the server, unless it restarts.
                failures += 1 if _size(part) <= before else 0
                cause = str(error) or type(error).__name__
                refused = isinstance(error, httpx2.HTTPStatusError) and error.response
                asked = (retry_after(refused.headers) if refused else None) or 0
                if asked > _LONGEST_WAIT:
                    cause += f", and asks to wait {asked / 60:,.0f} minutes"
                if failures == _ATTEMPTS or asked > _LONGEST_WAIT:
                    raise _failed(url, part, cause) from error
                time.sleep(max(asked, _FIRST_WAIT * 2 ** max(failures - 1, 0)))
        if not _is_intact(part, file.checksum):
            discard(part)
            raise TraitscopeError(
                f"{file.name} does not match its checksum ({file.checksum}), so it was discarded. "
                f"Try again. If the publisher has changed the file, get it from {url} and "
                "import it."
            )
        part.replace(target)
        discard(part)
    return target


def discard(path: Path) -> None:
    """Delete a downloaded file, and the note of its version."""
    path.unlink(missing_ok=True)
    _version_file(path).unlink(missing_ok=True)


def _transfer(url: str, part: Path, on_bytes: OnBytes) -> None:
    import httpx2

    have = _size(part)
    version = _version_file(part)
    headers = {"Accept-Encoding": "identity"}
    if have:
        headers["Range"] = f"bytes={have}-"
        # If the file has changed meanwhile, the server then sends all of it instead.
        if version.exists() and (known := version.read_text()):
            headers["If-Range"] = known
    with httpx2.stream("GET", url, headers=headers, follow_redirects=True, timeout=30) as reply:
        if reply.status_code == 416 and reply.headers.get("Content-Range") == f"bytes */{have}":
            return
        have, total = _span(reply, url, part)
        if total - have > shutil.disk_usage(part.parent).free:
            raise _failed(url, part, f"it needs {(total - have) / 1e9:.1f} GB more disk space")
        tag = reply.headers.get("ETag", "")
        strong = tag if tag.startswith('"') else reply.headers.get("Last-Modified", "")
        version.write_text(strong if strong.isascii() else "")
        with part.open("ab" if have else "wb") as sink:
            for chunk in reply.iter_raw():
                have += sink.write(chunk)
                on_bytes(have, total)
        if have < total:
            raise httpx2.ReadError("the connection closed early")


def _span(reply: "httpx2.Response", url: str, part: Path) -> tuple[int, int]:
    """The byte at which the reply starts, and the whole file's length (0 if unknown)."""
    import httpx2

    if reply.status_code == 200:
        return 0, int(reply.headers.get("Content-Length", 0))
    span = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", reply.headers.get("Content-Range", ""))
    if reply.status_code == 206 and span and int(span[1]) == _size(part):
        return int(span[1]), int(span[2].replace("*", "0"))
    answer = f"the server answered {reply.status_code} {reply.reason_phrase}"
    if reply.status_code in (206, 416):
        discard(part)
    elif reply.status_code < 500 and reply.status_code not in (408, 429):
        raise _failed(url, part, answer)
    raise httpx2.HTTPStatusError(answer, request=reply.request, response=reply)


def _failed(url: str, part: Path, cause: str) -> TraitscopeError:
    kept = f" The {_size(part) / 1e6:,.1f} MB so far are kept: try again to resume."
    other = " Try again later, or get the file yourself and import it."
    return TraitscopeError(f"Can't download {url}: {cause}.{kept if _size(part) else other}")


def _is_intact(path: Path, checksum: str) -> bool:
    if not checksum:
        return True
    algorithm, _, expected = checksum.partition(":")
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return digest.hexdigest() == expected


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _version_file(part: Path) -> Path:
    return part.with_name(f"{part.name}.version")
