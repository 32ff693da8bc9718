"""The messages between a run's owner and its workers, sent as plain dicts, lists and bytes."""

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
    """A message between the owner and a worker."""

    def plain(self) -> dict[str, Any]:
        """Convert it to built-in types, which a Dask scheduler without Traitscope can handle."""
        return self.model_dump()


class DatasetCopy(PoolMessage):
    """A dataset as a worker gets it: its `folder` on this machine, or else its `files`."""

    name: str
    description: str
    folder: str = ""
    files: dict[str, bytes] = {}


class WorkerSetup(PoolMessage):
    """Everything that a worker needs to make a run's job. It is sent to each worker once.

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
    """A few units for a worker to do, with the stored profiles and policies of their users.

    `members` lists their profiles in named sets, each as (set, user, profile id).
    """

    units: list[str]
    profiles: list[PackedProfile]
    policies: list[PackedPolicy]
    members: list[tuple[str, str, str]]


class ChunkResult(PoolMessage):
    """A chunk's finished units, packed, and everything that the worker built for them.

    `stop` is a reason why the whole run must stop, or ''.
    """

    units: dict[str, bytes] = {}
    failures: dict[str, str] = {}
    profiles: list[PackedProfile] = []
    policies: list[PackedPolicy] = []
    documents: list[Document] = []
    versions: dict[str, str] = {}
    stop: str = ""


@cache
def build() -> str:
    """Return the version with a digest of the code and data, since two checkouts can differ."""
    texts = (path for path in DATA_DIR.rglob("*") if path.suffix in (".json", ".csv", ".toml"))
    paths = sorted(
        path.relative_to(PACKAGE_DIR).as_posix()
        for path in (*(PACKAGE_DIR / "core").rglob("*.py"), *texts)
    )
    contents = [(PACKAGE_DIR / path).read_text(encoding="utf-8") for path in paths]
    return f"{VERSION} (build {digest(paths, contents)[:8]})"
