"""The `Engine` protocol, and making the engine that a spec names."""

import threading
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from ..domain import Catalogue, EngineSpec, Wording
from ..llm import ModelSession as Session
from .prompted.auditing import Judge, Objection, Verdict
from .prompted.engine import PromptedEngine
from .prompted.preview import first_prompt
from .prompted.prompts import EDITABLE as EDITABLE_PROMPTS
from .prompted.prompts import PROMPTS_VERSION, check_prompt, shipped_prompt
from .prompted.reviews import events_for
from .prompted.sandbox import BrokenPrompt
from .prompted.workloads import workload
from .protocol import (
    BrowsingEngine,
    Engine,
    Form,
    ReadingEngine,
    ScoringEngine,
    TaskContext,
    Variant,
)

__all__ = [
    "EDITABLE_PROMPTS",
    "PROMPTS_VERSION",
    "BrokenPrompt",
    "BrowsingEngine",
    "Engine",
    "Form",
    "Judge",
    "Objection",
    "ReadingEngine",
    "ScoringEngine",
    "SharedEngines",
    "TaskContext",
    "Variant",
    "Verdict",
    "check_prompt",
    "events_for",
    "first_prompt",
    "make_engine",
    "reworded",
    "shipped_prompt",
    "workload",
]


def make_engine(
    spec: EngineSpec, catalogue: Catalogue, session: Session, cache_dir: Path | None = None
) -> Engine:
    """The engine that `spec` names. A prompted one makes its calls through `session`."""
    module = import_module(f".{spec.kind.module}", __name__)
    engine: Engine = module.build(spec, catalogue, session, cache_dir)
    return engine


def reworded(engine: Engine, wording: Wording) -> Engine:
    """The engine with a named method's prompts. One that reads no prompts is left as it is."""
    return engine.reworded(wording) if isinstance(engine, PromptedEngine) else engine


class SharedEngines:
    """The last few engines that make no model calls, kept so that their indexes are built once."""

    def __init__(self, cache_dir: Path | None = None) -> None:
        self._lock = threading.Lock()
        self._engine: Callable[..., Engine] = lru_cache(maxsize=4)(
            lambda name, catalogue: make_engine(EngineSpec(name), catalogue, Session(), cache_dir)
        )

    def __call__(self, spec: EngineSpec, catalogue: Catalogue) -> Engine:
        with self._lock:
            return self._engine(spec.name, catalogue)
