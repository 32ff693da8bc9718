"""The kinds of run. To add one, write its package and list it here."""

from importlib import import_module
from typing import Any

from ..domain import Json, choose
from ..runs.context import RunContext
from ..runs.job import Job
from ..runs.spec import RunSpec

# A kind's package, and the start of its classes' names: `AuditSpec` is in `audit.spec`, and
# `AuditJob` in `audit.job`. They are named, not imported, so that opening a workspace loads none.
KINDS = {
    "profile": ("profiling", "Profile"),
    "evaluate": ("evaluation", "Evaluation"),
    "study": ("studies", "Study"),
    "variability": ("variability", "Variability"),
    "dynamics": ("psydybench", "Dynamics"),
    "audit": ("audit", "Audit"),
}


def load_spec(kind: str, stored: Json) -> RunSpec:
    spec: RunSpec = _class(kind, "spec", "Spec").model_validate(stored)
    return spec


def make_job(spec: RunSpec, context: RunContext) -> Job:
    job: Job = _class(spec.kind, "job", "Job")(spec, context)
    return job


def _class(kind: str, module: str, role: str) -> Any:
    package, name = KINDS[choose("kind of run", kind, KINDS)]
    return getattr(import_module(f".{package}.{module}", __package__), name + role)
