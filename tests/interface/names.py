"""The commands and the Python names that the manual documents."""

import core

COMMANDS = (
    *("app", "import", "download", "profile", "explain", "evaluate", "study"),
    *("concept", "segments", "simulate", "audit"),
    *(f"datasets {verb}" for verb in ("list", "show", "rename", "describe", "delete")),
    *(f"methods {verb}" for verb in ("new", "add", "list", "show", "delete")),
    *(f"dynamics {verb}" for verb in ("run", "score", "prompt", "export")),
    *(f"runs {verb}" for verb in ("list", "show", "cancel", "resume", "delete", "retry")),
    *(f"runs {verb}" for verb in ("report", "table", "export", "import")),
    *(f"profiles {verb}" for verb in ("list", "export", "import", "report")),
)

PYTHON_NAMES = (
    *("Workspace", "Run", "Limits", "EngineSpec", "ProfileSettings", "TraitscopeError"),
    *("EvaluationSpec", "StudySpec", "DynamicsSpec", "VariabilitySpec", "AuditSpec"),
    *("ConceptSpec", "NewItem", "read_items", "SimulationSpec", "simulate", "simulation_spec"),
    *("SegmentsSpec", "segments_of_run", "segment_cohort", "UserList", "UserList.read"),
    *("load_function", "score_ratings", "where_it_fails", "paper_table"),
    *("run_report", "user_report", "export_run", "import_run"),
    *("export_profiles", "import_profiles", "system_prompt"),
    *("Dataset", "Dataset.history", "Dataset.search_users", "Item", "Scale", "planted"),
    *("make_instance", "what_if", "explain", "explain_decision"),
    *("Simulator", "Simulator.agent", "Reviews", "Reviews.review", "Methods"),
    *(f"Methods.{name}" for name in ("new", "add", "get", "latest", "versions", "of_run")),
    "Methods.delete",
    *(f"Workspace.{name}" for name in ("run", "start", "estimate", "resume", "retry", "cancel")),
    *("Workspace.lab", "Workspace.session"),
)

# What an open workspace has.
WORKSPACE_NAMES = (
    *(f"runs.{name}" for name in ("list", "get", "cancel", "delete")),
    *(f"datasets.{name}" for name in ("names", "open", "add", "download")),
    *(f"datasets.{name}" for name in ("rename", "describe", "delete")),
)

RUN_FIELDS = ("id", "status", "message", "results", "summary", "usage", "command", "waiting")


def look_up(dotted_name, owner=core):
    """The attribute of `owner` that a name such as `Workspace.run` stands for."""
    for name in dotted_name.split("."):
        owner = getattr(owner, name)
    return owner
