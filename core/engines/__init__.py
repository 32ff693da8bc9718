"""The `Engine` protocol, and making the engine that a spec names."""

from importlib import import_module
from pathlib import Path

from ..domain import Catalogue, EngineSpec
from ..llm import Session
from .prompted.workloads import workload
from .protocol import Engine, Form, TaskContext, Variant

__all__ = ["Engine", "Form", "TaskContext", "Variant", "make_engine", "workload"]


def make_engine(
    spec: EngineSpec, catalogue: Catalogue, session: Session, cache_dir: Path | None = None
) -> Engine:
    """The engine that `spec` names. A prompted one makes its calls through `session`."""
    module = import_module(f".{spec.kind.module}", __name__)
    engine: Engine = module.build(spec, catalogue, session, cache_dir)
    return engine
