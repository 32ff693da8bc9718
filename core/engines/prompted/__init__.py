"""The method as published: every judgement is a schema-checked answer from an LLM."""

from pathlib import Path

from ...domain import Catalogue, EngineSpec
from ...llm import ModelSession
from .engine import PromptedEngine

__all__ = ["PromptedEngine", "build"]


def build(
    spec: EngineSpec, catalogue: Catalogue, session: ModelSession, cache_dir: Path | None
) -> PromptedEngine:
    """Create the prompted engine that `spec` names. It caches nothing in `cache_dir`."""
    return PromptedEngine(catalogue, session.model(spec), session)
