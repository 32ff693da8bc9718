"""The method as published: every judgement is a schema-checked answer from an LLM."""

from pathlib import Path

from ...domain import Catalogue, EngineSpec
from ...llm import ModelSession as Session
from .engine import PromptedEngine

__all__ = ["PromptedEngine", "build"]


def build(
    spec: EngineSpec, catalogue: Catalogue, session: Session, cache_dir: Path | None
) -> PromptedEngine:
    return PromptedEngine(catalogue, session.model(spec), session)
