"""The table of the kinds of run. To add a kind, write its package and list it here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..charts.sections import Part
    from ..domain import Result
    from .spec import RunSpec

# Each kind's name, as runs store it, and its package under `experiments/`, which has a `KIND`.
KINDS = {
    "profile": "profiling",
    "segments": "segments",
    "evaluate": "evaluation",
    "study": "studies",
    "variability": "variability",
    "concept": "concept",
    "simulate": "simulation",
    "audit": "audit",
    "dynamics": "psydybench",
}


@dataclass(frozen=True)
class RunKind:
    """A kind of run: all that is needed to give it a command, a form, a page and a report.

    `spec`, `job`, `summary` and `sections` are `MODULE:NAME` within the `package`. Each is
    imported on first use, so that listing the commands or the runs loads no experiment.

    `purpose` is its command's help, and `question` heads its results. A kind with no `page` gets
    one under its own name; `address` is what a shared page needs to show this kind. A kind that
    one person's history cannot support says why in `needs_many`.
    """

    package: str
    purpose: str
    question: str
    spec: str
    job: str
    summary: str
    sections: str
    page: str = ""
    address: Mapping[str, str] = field(default_factory=dict)
    needs_many: str = ""

    @property
    def spec_class(self) -> type["RunSpec"]:
        """The model of its settings."""
        return resolve_name(f"{self.package}.{self.spec}")

    @property
    def job_class(self) -> type[Any]:
        """The `Job` that does its work."""
        return resolve_name(f"{self.package}.{self.job}")

    @property
    def summary_class(self) -> type["Result"]:
        """The model of its results."""
        return resolve_name(f"{self.package}.{self.summary}")

    @property
    def lay_out(self) -> Callable[[Any], Sequence["Part"]]:
        """The function that turns its `Results` into sections."""
        return resolve_name(f"{self.package}.{self.sections}")


def kind_named(name: str) -> RunKind:
    """Look up a kind of run. An unknown name raises `UnknownChoice`."""
    if name not in KINDS:
        from ..domain import UnknownChoice  # `--help` lists the kinds, and loads no pydantic

        raise UnknownChoice("kind of run", name, KINDS)
    kind: RunKind = import_module(f"..experiments.{KINDS[name]}", __package__).KIND
    return kind


def load_spec(kind: str, stored: Mapping[str, Any]) -> "RunSpec":
    """Read a run's stored settings as the spec of its kind."""
    return kind_named(kind).spec_class.model_validate(stored)
