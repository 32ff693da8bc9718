"""Traitscope's library. The public names load on first use, so that importing this is quick."""

from importlib import import_module
from typing import Any

_PUBLIC = {
    "AuditSpec": "experiments.audit.spec",
    "ConceptSpec": "experiments.concept.spec",
    "Dataset": "datasets",
    "DynamicsSpec": "experiments.psydybench.spec",
    "EngineSpec": "domain",
    "EvaluationSpec": "experiments.evaluation.spec",
    "Item": "domain",
    "Limits": "llm",
    "Methods": "workspace.methods",
    "NewItem": "experiments.concept.spec",
    "ProfileSettings": "profiles",
    "Reviews": "workspace.reviews",
    "Run": "workspace",
    "SimulationSpec": "experiments.simulation.spec",
    "SegmentsSpec": "experiments.segments.spec",
    "Simulator": "agents.simulator",
    "Scale": "domain",
    "StudySpec": "experiments.studies.spec",
    "TraitscopeError": "domain",
    "UserList": "runs.cohort",
    "VariabilitySpec": "experiments.variability.spec",
    "Workspace": "workspace",
    "explain": "workspace.explaining",
    "explain_decision": "agents.explaining",
    "export_profiles": "workspace.transfer.profiles",
    "export_run": "workspace.transfer.runs",
    "import_profiles": "workspace.transfer.profiles",
    "import_run": "workspace.transfer.runs",
    "load_function": "experiments.evaluation.own_methods",
    "make_instance": "tasks",
    "paper_table": "reports.paper",
    "planted": "datasets",
    "score_ratings": "experiments.psydybench.rating_files",
    "read_items": "experiments.concept.item_file",
    "run_report": "workspace.transfer.reports",
    "simulate": "workspace.simulating",
    "simulation_spec": "workspace.simulating",
    "segment_cohort": "workspace.segmenting",
    "segments_of_run": "workspace.segmenting",
    "system_prompt": "agents.system_prompt",
    "user_report": "workspace.transfer.reports",
    "what_if": "agents.what_if",
    "where_it_fails": "workspace.slicing",
}

__all__ = sorted(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_PUBLIC[name]}", __name__), name)


def __dir__() -> list[str]:
    return list(__all__)
