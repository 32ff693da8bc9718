"""Traitscope's library. The public names load on first use, so that importing this is quick."""

from importlib import import_module
from typing import Any

_PUBLIC = {
    "Dataset": "datasets",
    "DynamicsSpec": "dynamics",
    "EngineSpec": "domain",
    "EvaluationSpec": "evaluation",
    "Item": "domain",
    "Limits": "llm",
    "ProfileSettings": "profiles",
    "Run": "workspace",
    "Scale": "domain",
    "StudySpec": "evaluation",
    "TraitscopeError": "domain",
    "VariabilitySpec": "dynamics",
    "Workspace": "workspace",
    "make_instance": "tasks",
    "planted": "datasets",
    "score_ratings": "dynamics",
    "what_if": "profiles",
}

__all__ = sorted(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_PUBLIC[name]}", __name__), name)


def __dir__() -> list[str]:
    return list(__all__)
