"""The kinds of run. To add one, write its package and list it here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..datasets import Dataset
from ..domain import Json, Unavailable, choose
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
    one does, and `params` is what its address needs besides the run. A kind that is about
    many users says why in `needs_many`.
    """

    package: str
    prefix: str
    page: str = ""
    params: Mapping[str, str] = field(default_factory=dict)
    needs_many: str = ""


KINDS = {
    "profile": RunKind("profiling", "Profile", "profile"),
    "evaluate": RunKind("evaluation", "Evaluation", "evaluate"),
    "study": RunKind(
        "studies", "Study", "bias", needs_many="A study measures an effect over many users"
    ),
    "variability": RunKind(
        "variability",
        "Variability",
        "dynamics",
        {"view": "variability"},
        "Rating variability splits ratings between users and within them",
    ),
    "dynamics": RunKind("psydybench", "Dynamics", "dynamics"),
    "segments": RunKind(
        "segments", "Segments", "segments", needs_many="Segments are groups of users who are alike"
    ),
    "concept": RunKind(
        "concept",
        "Concept",
        "segments",
        {"view": "new-item"},
        "A concept test finds which kinds of user want an item",
    ),
    "audit": RunKind("audit", "Audit", "audit"),
    "simulate": RunKind(
        "simulation",
        "Simulation",
        "simulate",
        needs_many="A simulation trains recommenders on many users",
    ),
}


def load_spec(kind: str, stored: Json) -> RunSpec:
    spec: RunSpec = _part(kind, "spec", "{}Spec").model_validate(stored)
    return spec


def require_users(kind: str, dataset: Dataset | None) -> None:
    """Raise `Unavailable` for a kind of run that one person's history cannot support."""
    if dataset and dataset.one_person and (why := KINDS[kind].needs_many):
        raise Unavailable(
            f"{why}, and '{dataset.name}' is one person's history. Choose a dataset of many "
            "users, such as movielens-small."
        )


def make_job(spec: RunSpec, context: RunContext) -> Job:
    dataset = context.dataset if context.has_dataset else None
    require_users(choose("kind of run", spec.kind, KINDS), dataset)
    job: Job = _part(spec.kind, "job", "{}Job")(spec.on(dataset), context)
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
