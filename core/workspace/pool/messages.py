"""What a run's owner and its workers tell each other, as plain dicts, lists and bytes."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any

from pydantic import BaseModel

from ...domain import DATA_DIR, PACKAGE_DIR, VERSION, Json, digest
from ...profiles.packed import PackedPolicy, PackedProfile
from ...runs.pins import Pins

Document = tuple[str, str, Json]  # kind, key and body
Submit = Callable[[dict[str, Any]], Future[dict[str, Any]]]  # from a chunk to its result


class PoolMessage(BaseModel):
    def plain(self) -> dict[str, Any]:
        return self.model_dump()


class DatasetCopy(PoolMessage):
    """A dataset's `folder` for a worker on the owner's machine, or else its `files`."""

    name: str
    description: str
    folder: str = ""
    files: dict[str, bytes] = {}


class WorkerSetup(PoolMessage):
    """All that a worker needs to make a run's job. It is sent to each worker once.

    `earlier` holds the packed units on which later ones depend, if the job has any.
    """

    kind: str
    spec: Json
    dataset: DatasetCopy | None
    pins: Pins
    set_names: list[str]
    documents: list[Document]
    earlier: dict[str, bytes]
    cache_dir: str = ""


class Chunk(PoolMessage):
    """A few units, with what is stored about their users. `members` are (set, user, profile)."""

    units: list[str]
    profiles: list[PackedProfile]
    policies: list[PackedPolicy]
    members: list[tuple[str, str, str]]


class ChunkResult(PoolMessage):
    """A chunk's packed units, and all that was built for them. A `stop` says why the run must."""

    units: dict[str, bytes] = {}
    failures: dict[str, str] = {}
    profiles: list[PackedProfile] = []
    policies: list[PackedPolicy] = []
    documents: list[Document] = []
    versions: dict[str, str] = {}
    stop: str = ""


@cache
def build() -> str:
    """The version, with a digest of the code and texts: two checkouts of one version can differ."""
    texts = (path for path in DATA_DIR.rglob("*") if path.suffix in (".json", ".csv", ".toml"))
    paths = sorted(
        path.relative_to(PACKAGE_DIR).as_posix()
        for path in (*(PACKAGE_DIR / "core").rglob("*.py"), *texts)
    )
    contents = [(PACKAGE_DIR / path).read_text(encoding="utf-8") for path in paths]
    return f"{VERSION} (build {digest(paths, contents)[:8]})"
