"""What a job works with: a dataset, engines, and places to keep what it builds."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import cast

from ..datasets import Dataset
from ..domain import Catalogue, DocumentStore, EngineSpec, Unavailable
from ..engines import Engine, ReadingEngine, make_engine
from ..llm import ModelSession
from ..profiles import (
    METHODS,
    MemoryDocuments,
    MemoryStore,
    Method,
    Profiler,
    ProfileSettings,
    ProfileStore,
)
from ..profiles.methods import NamedMethod, resolve_method
from ..profiles.named.method import latest_methods
from ..profiles.store import imported_sets
from ..reading import TraitReader
from ..recommenders.references import FREE_REFERENCES, REFERENCES, references_for


def _reference(name: str) -> Method:
    """Describe a reference as a method: a formula, or the `apg` agent with one thing changed."""
    if name in FREE_REFERENCES:
        return Method(name, "reference", REFERENCES[name], decided_by="formula")
    agent = replace(METHODS["apg"], name=name, kind="reference", about=REFERENCES[name])
    if name == "swapped":
        return replace(agent, swaps_profiles=True)
    return replace(agent, decided_by="biased embedded engine")


REFERENCE_METHODS = {name: _reference(name) for name in REFERENCES}


class RunContext:
    """What a job works with: its dataset, engines, methods, model session and stores.

    Given only a dataset, it keeps everything in memory. `shared` supplies the engines that make no
    model calls, so that many contexts can use one.

    It also records what the job used. The workspace pins `users` and `versions`, so that a resumed
    run is the same experiment. `uploads` has the kind and key of each document that came from the
    user, which a worker process must be sent.
    """

    def __init__(
        self,
        dataset: Dataset | None,
        session: ModelSession | None = None,
        store: ProfileStore | None = None,
        documents: DocumentStore | None = None,
        cache_dir: Path | None = None,
        shared: Callable[[EngineSpec, Catalogue], Engine] | None = None,
    ) -> None:
        self._dataset = dataset
        self.has_dataset = dataset is not None
        self.session = session or ModelSession()
        self.store: ProfileStore = store or MemoryStore()
        self.documents: DocumentStore = documents or MemoryDocuments()
        self.cache_dir = cache_dir
        self.users: Sequence[str] = ()
        self.pinned_users: Sequence[str] = ()
        self.uploads: set[tuple[str, str]] = set()
        self.versions: dict[str, str] = {}
        self.on_dependency: Callable[[], None] = lambda: None
        self._shared = shared
        self._engines: dict[tuple[EngineSpec, Catalogue], Engine] = {}
        self._profilers: dict[tuple[EngineSpec, ProfileSettings], Profiler] = {}
        self._lock = threading.RLock()
        self._versions_lock = threading.Lock()

    @property
    def dataset(self) -> Dataset:
        """The run's dataset. Raises `Unavailable` if it has none."""
        if self._dataset is None:
            raise Unavailable("This kind of run needs a dataset.")
        return self._dataset

    @cached_property
    def named(self) -> dict[str, NamedMethod]:
        """The named methods: the latest versions, unless a run puts its own in their place."""
        return latest_methods(self.documents)

    def method(self, method: str | Method) -> Method:
        """Resolve the name of any kind of method. A `Method` is returned as it is."""
        if isinstance(method, Method):
            return method
        return REFERENCE_METHODS.get(method) or resolve_method(method, self.named)

    def method_names(self) -> list[str]:
        """List the built-in and named methods, the imported sets, and the dataset's references."""
        sets = imported_sets(self.store, self.dataset.fingerprint)
        return list(dict.fromkeys([*METHODS, *self.named, *sets, *references_for(self.dataset)]))

    def cohort(self, draw: Callable[[], Sequence[str]]) -> list[str]:
        """Get and record the run's users: those that it pinned, or else those from `draw`."""
        self.users = users = list(self.pinned_users or draw())
        return users

    def depends_on(self, name: str, version: str) -> None:
        """Declare the version of some code or text that the results depend on.

        Engines are declared by `engine`. Name texts in the plural, as in "the judge's prompts",
        since the name is used in the message that refuses to resume a run.
        """
        with self._versions_lock:
            if self.versions.get(name) == version:
                return
            self.versions = self.versions | {name: version}
        self.on_dependency()

    def engine(self, spec: EngineSpec, catalogue: Catalogue | None = None) -> Engine:
        """Get an engine for the dataset or, if given, for another `catalogue` of items."""
        engine = self._engine(spec, catalogue or self.dataset)
        self.depends_on(spec.name, engine.identity)
        return engine

    def _engine(self, spec: EngineSpec, catalogue: Catalogue) -> Engine:
        if self._shared and not (spec.paid or spec.prompted):
            return self._shared(spec, catalogue)
        with self._lock:
            key = (spec, catalogue)
            if key not in self._engines:
                self._engines[key] = make_engine(spec, catalogue, self.session, self.cache_dir)
            return self._engines[key]

    @property
    def reader(self) -> TraitReader:
        """The default engine's reader, which reads any engine's traits for free."""
        return cast(ReadingEngine, self.engine(EngineSpec())).reader

    def profiler(self, spec: EngineSpec, settings: ProfileSettings | None = None) -> Profiler:
        """Get the profiler for an engine and settings, which stores what it builds."""
        settings = (settings or ProfileSettings()).on(self.dataset)
        with self._lock:
            if (spec, settings) not in self._profilers:
                self._profilers[spec, settings] = Profiler(
                    self.dataset,
                    self.engine(spec),
                    settings,
                    self.store,
                    self.documents,
                    retry=self.session.asks_again,
                    named=lambda: self.named,
                    depends_on=self.depends_on,
                )
            return self._profilers[spec, settings]
