"""What a job works with: a dataset, engines, and places to keep what it builds."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import cast

from ..datasets import Dataset
from ..domain import Catalogue, DocumentStore, EngineSpec, Unavailable
from ..engines import Engine, ReadingEngine, make_engine
from ..llm import Session
from ..profiles import MemoryDocuments, MemoryStore, Profiler, ProfileSettings, ProfileStore
from ..profiles.named.method import NamedMethod, latest_methods
from ..profiles.named.profiler import MethodProfiler
from ..reading import TraitReader


class RunContext:
    """With only a dataset given, everything is kept in memory.

    `shared` supplies the engines that make no model calls, so that many contexts can use one.
    It notes the `users` and `versions` that a job uses, for the workspace to pin, and the
    kind and key of each document that a user `brought`, which a worker could not make again.
    """

    def __init__(
        self,
        dataset: Dataset | None,
        session: Session | None = None,
        store: ProfileStore | None = None,
        documents: DocumentStore | None = None,
        cache_dir: Path | None = None,
        shared: Callable[[EngineSpec, Catalogue], Engine] | None = None,
    ) -> None:
        self._dataset, self.has_dataset = dataset, dataset is not None
        self.session = session or Session()
        self.store: ProfileStore = store or MemoryStore()
        self.documents: DocumentStore = documents or MemoryDocuments()
        self.cache_dir = cache_dir
        self.users: Sequence[str] = ()
        self.pinned_users: Sequence[str] = ()
        self.brought: set[tuple[str, str]] = set()
        self.versions: dict[str, str] = {}
        self.on_dependency: Callable[[], None] = lambda: None
        self._shared = shared
        self._engines: dict[tuple[EngineSpec, Catalogue], Engine] = {}
        self._profilers: dict[tuple[EngineSpec, ProfileSettings], MethodProfiler] = {}
        self._lock = threading.RLock()
        self._noting = threading.Lock()

    @property
    def dataset(self) -> Dataset:
        if self._dataset is None:
            raise Unavailable("This kind of run needs a dataset.")
        return self._dataset

    @cached_property
    def named(self) -> dict[str, NamedMethod]:
        """The named methods: the latest versions, unless a run puts its own in their place."""
        return latest_methods(self.documents)

    def cohort(self, draw: Callable[[], Sequence[str]]) -> list[str]:
        """The run's users: those that it pinned, or else the ones that `draw` gives."""
        self.users = users = list(self.pinned_users or draw())
        return users

    def depends_on(self, name: str, version: str) -> None:
        """Declare code or texts that the results depend on. Engines need no call.

        Name texts in the plural, as in "the judge's prompts".
        """
        with self._noting:
            if self.versions.get(name) == version:
                return
            self.versions = self.versions | {name: version}
        self.on_dependency()

    def engine(self, spec: EngineSpec, catalogue: Catalogue | None = None) -> Engine:
        """With a `catalogue`, the engine knows that in place of the dataset."""
        engine = self._engine(spec, catalogue or self.dataset)
        self.depends_on(spec.name, engine.identity)
        return engine

    def _engine(self, spec: EngineSpec, catalogue: Catalogue) -> Engine:
        if self._shared and not (spec.paid or spec.prompted):
            return self._shared(spec, catalogue)
        with self._lock:
            if (key := (spec, catalogue)) not in self._engines:
                self._engines[key] = make_engine(spec, catalogue, self.session, self.cache_dir)
            return self._engines[key]

    @property
    def reader(self) -> TraitReader:
        """The default engine's reader, which reads any engine's traits for free."""
        return cast(ReadingEngine, self.engine(EngineSpec())).reader

    def profiler(self, spec: EngineSpec, settings: ProfileSettings | None = None) -> Profiler:
        key = (spec, (settings or ProfileSettings()).on(self.dataset))
        with self._lock:
            if key not in self._profilers:
                engine = self.engine(spec)
                self._profilers[key] = MethodProfiler(
                    self.dataset,
                    engine,
                    key[1],
                    self.store,
                    self.documents,
                    self.session.asks_again,
                )
                self._profilers[key].named = lambda: self.named
                self._profilers[key].depends_on = self.depends_on
            return self._profilers[key]
