"""The `Engine` protocol, and the two kinds that implement it."""

from pathlib import Path

from ..domain import Catalogue, EngineSpec
from ..llm import Session
from .protocol import Engine, Form, TaskContext, Variant

__all__ = ["Engine", "Form", "TaskContext", "Variant", "make_engine"]


def make_engine(
    spec: EngineSpec, catalogue: Catalogue, session: Session, cache_dir: Path | None = None
) -> Engine:
    """The engine that `spec` names. A prompted one makes its calls through `session`."""
    if spec.prompted:
        from .prompted import PromptedEngine

        return PromptedEngine(catalogue, session.model(spec), session)
    from .embedded import EmbeddedEngine

    return EmbeddedEngine(catalogue, cache_dir)
