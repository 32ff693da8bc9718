"""The `Engine` protocol, and making the engine that a spec names."""

import threading
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from ..domain import Catalogue, EngineSpec, Wording
from ..llm import ModelSession
from .prompted.auditing import Judge, Objection, Ruling
from .prompted.engine import PromptedEngine
from .prompted.preview import first_prompt
from .prompted.prompts import EDITABLE as EDITABLE_PROMPTS
from .prompted.prompts import PROMPTS_VERSION, check_prompt, shipped_prompt
from .prompted.reviews import events_for
from .prompted.sandbox import BrokenPrompt
from .prompted.workloads import workload
from .protocol import (
    ArrayEngine,
    BrowsingEngine,
    Engine,
    Form,
    Outcomes,
    ReadingEngine,
    ScoringEngine,
    TaskContext,
    Variant,
    decides_in_arrays,
)

__all__ = [
    "EDITABLE_PROMPTS",
    "PROMPTS_VERSION",
    "ArrayEngine",
    "BrokenPrompt",
    "BrowsingEngine",
    "Engine",
    "Form",
    "Judge",
    "Objection",
    "Outcomes",
    "ReadingEngine",
    "Ruling",
    "ScoringEngine",
    "SharedEngines",
    "TaskContext",
    "Variant",
    "check_prompt",
    "decides_in_arrays",
    "events_for",
    "first_prompt",
    "make_engine",
    "reworded",
    "shipped_prompt",
    "workload",
]


def make_engine(
    spec: EngineSpec, catalogue: Catalogue, session: ModelSession, cache_dir: Path | None = None
) -> Engine:
    """Create the engine that `spec` names. A prompted one calls its model through `session`."""
    module = import_module(f".{spec.kind.module}", __name__)
    engine: Engine = module.build(spec, catalogue, session, cache_dir)
    return engine


def reworded(engine: Engine, wording: Wording) -> Engine:
    """Return the engine with a named method's prompts. One without prompts is unchanged."""
    return engine.reworded(wording) if isinstance(engine, PromptedEngine) else engine


class SharedEngines:
    """A thread-safe cache of engines that call no model, so their indexes are built once."""

    def __init__(self, cache_dir: Path | None = None) -> None:
        self._lock = threading.Lock()
        self._engine: Callable[..., Engine] = lru_cache(maxsize=4)(
            lambda name, catalogue: make_engine(
                EngineSpec(name), catalogue, ModelSession(), cache_dir
            )
        )

    def __call__(self, spec: EngineSpec, catalogue: Catalogue) -> Engine:
        with self._lock:
            return self._engine(spec.name, catalogue)
