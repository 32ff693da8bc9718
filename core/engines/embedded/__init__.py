"""The default engine: a statistical model that reads and writes traits in plain words."""

from pathlib import Path

from ...domain import Catalogue, EngineSpec
from ...llm import ModelSession as Session
from .engine import EmbeddedEngine

__all__ = ["EmbeddedEngine", "build"]


def build(
    spec: EngineSpec, catalogue: Catalogue, session: Session, cache_dir: Path | None
) -> EmbeddedEngine:
    return EmbeddedEngine(catalogue, cache_dir)
