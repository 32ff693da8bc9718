"""The kinds of run. To add one, write a spec and a `Job`, and list them here."""

from importlib import import_module
from typing import Any

from pydantic import BaseModel

from ..domain import Job, Json, choose
from ..evaluation.lab import Lab

# Named, not imported, so that opening a workspace loads none of them.
KINDS = {
    "profile": ("evaluation.profiling", "ProfileSpec", "ProfileJob"),
    "evaluate": ("evaluation", "EvaluationSpec", "EvaluationJob"),
    "study": ("evaluation", "StudySpec", "StudyJob"),
    "variability": ("dynamics", "VariabilitySpec", "VariabilityJob"),
    "dynamics": ("dynamics", "DynamicsSpec", "DynamicsJob"),
    "audit": ("audit", "AuditSpec", "AuditJob"),
}


def _classes(kind: str) -> tuple[Any, Any]:
    package, spec, job = KINDS[choose("kind of run", kind, KINDS)]
    module = import_module(f"..{package}", __package__)
    return getattr(module, spec), getattr(module, job)


def kind_of(spec: BaseModel) -> str:
    return str(spec.model_dump(include={"kind"})["kind"])


def load_spec(kind: str, stored: Json) -> BaseModel:
    spec: BaseModel = _classes(kind)[0].model_validate(stored)
    return spec


def make_job(spec: BaseModel, lab: Lab) -> Job:
    job: Job = _classes(kind_of(spec))[1](spec, lab)
    return job
