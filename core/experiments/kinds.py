"""The kinds of run. To add one, write its package and list it here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..domain import Json, choose
from ..runs.context import RunContext
from ..runs.job import Job
from ..runs.spec import RunSpec

if TYPE_CHECKING:
    from ..charts.section import Section


@dataclass(frozen=True)
class RunKind:
    """Where a kind's parts are. They are named, not imported, so that a workspace opens quickly.

    With the `prefix` Audit, the `package` has `spec.AuditSpec`, `job.AuditJob`,
    `results.AuditSummary` and `report.sections`. `page` is the page that shows the results, if
    one does, and `params` is what its address needs besides the run.
    """

    package: str
    prefix: str
    page: str = ""
    params: Mapping[str, str] = field(default_factory=dict)


KINDS = {
    "profile": RunKind("profiling", "Profile", "profile"),
    "evaluate": RunKind("evaluation", "Evaluation", "evaluate"),
    "study": RunKind("studies", "Study", "bias"),
    "variability": RunKind("variability", "Variability", "dynamics", {"view": "variability"}),
    "dynamics": RunKind("psydybench", "Dynamics", "dynamics"),
    "segments": RunKind("segments", "Segments", "segments"),
    "concept": RunKind("concept", "Concept", "segments", {"view": "new-item"}),
    "audit": RunKind("audit", "Audit", "audit"),
    "simulate": RunKind("simulation", "Simulation", "simulate"),
}


def load_spec(kind: str, stored: Json) -> RunSpec:
    spec: RunSpec = _part(kind, "spec", "{}Spec").model_validate(stored)
    return spec


def make_job(spec: RunSpec, context: RunContext) -> Job:
    job: Job = _part(spec.kind, "job", "{}Job")(spec, context)
    return job


def report_sections(kind: str, stored: Json) -> "list[Section]":
    """A stored summary as the figures, tables and notes of a report."""
    summary = _part(kind, "results", "{}Summary").model_validate(stored)
    return list(_part(kind, "report", "sections")(summary))


def _part(kind: str, module: str, name: str) -> Any:
    """A name from one of the kind's modules. `{}` in it stands for the kind's prefix."""
    found = KINDS[choose("kind of run", kind, KINDS)]
    loaded = import_module(f".{found.package}.{module}", __package__)
    return getattr(loaded, name.format(found.prefix))
