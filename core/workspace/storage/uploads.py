"""Ratings files uploaded for scoring. They are cached, so that a link to their page works."""

import hashlib
import io
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from ...domain import Unavailable

_TABLES = ("ratings", "population", "indicators")


@dataclass(frozen=True)
class RatingsUpload:
    """An uploaded ratings file, with the optional tables that came with it."""

    name: str
    ratings: bytes
    population: bytes | None = None
    indicators: bytes | None = None


class Uploads:
    """The cached uploads: one zip file for each, named by a hash of its content."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "cache" / "uploads"

    def keep(self, upload: RatingsUpload) -> str:
        """Store an upload, and return the key that `get` takes."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(zipfile.ZipInfo("name"), upload.name)
            for table in _TABLES:
                if (content := getattr(upload, table)) is not None:
                    archive.writestr(zipfile.ZipInfo(table), content, zipfile.ZIP_DEFLATED)
        key = hashlib.sha256(packed.getvalue()).hexdigest()[:16]
        self._folder.mkdir(parents=True, exist_ok=True)
        partial = self._folder / f"{uuid4().hex}.part"
        partial.write_bytes(packed.getvalue())
        partial.replace(self._folder / f"{key}.zip")
        return key

    def names(self) -> dict[str, str]:
        """Give each upload's name, by its key."""
        names = {}
        for path in sorted(self._folder.glob("*.zip")):
            with zipfile.ZipFile(path) as archive:
                names[path.stem] = archive.read("name").decode()
        return names

    def clear(self) -> None:
        """Delete every upload."""
        if self._folder.exists():
            shutil.rmtree(self._folder)

    def get(self, key: str) -> RatingsUpload:
        """Read an upload by its key, or raise `Unavailable`."""
        if key not in (path.stem for path in self._folder.glob("*.zip")):
            raise Unavailable("That uploaded file is not in this workspace. Upload it again below.")
        with zipfile.ZipFile(self._folder / f"{key}.zip") as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        return RatingsUpload(parts.pop("name").decode(), **parts)
