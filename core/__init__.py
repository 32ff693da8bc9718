"""Traitscope's library. The public names load on first use, so that importing this is quick."""

from importlib import import_module
from typing import Any

_PUBLIC = {
    "AuditSpec": "audit",
    "Dataset": "datasets",
    "DynamicsSpec": "dynamics",
    "EngineSpec": "domain",
    "EvaluationSpec": "evaluation",
    "Item": "domain",
    "Limits": "llm",
    "ProfileSettings": "profiles",
    "Reviews": "workspace.reviews",
    "Run": "workspace",
    "Simulator": "profiles.agent",
    "Scale": "domain",
    "StudySpec": "evaluation",
    "TraitscopeError": "domain",
    "VariabilitySpec": "dynamics",
    "Workspace": "workspace",
    "export_profiles": "workspace.handover_profiles",
    "export_run": "workspace.handover_runs",
    "import_profiles": "workspace.handover_profiles",
    "import_run": "workspace.handover_runs",
    "load_function": "evaluation",
    "make_instance": "tasks",
    "planted": "datasets",
    "score_ratings": "dynamics",
    "run_report": "workspace.handover_reports",
    "system_prompt": "exports.profile_file",
    "user_report": "workspace.handover_reports",
    "what_if": "profiles",
}

__all__ = sorted(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_PUBLIC[name]}", __name__), name)


def __dir__() -> list[str]:
    return list(__all__)
