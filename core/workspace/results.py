"""A run's results as the page, the terminal and the report are given them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

from ..charts.sections import Lead, Part, flattened
from ..datasets import Dataset
from ..domain import Result
from ..domain.engines import engine_label
from ..domain.lazy import LazyMapping
from ..runs.anonymity import Names
from ..runs.executor import read_units, run_in_memory
from ..runs.kinds import kind_named
from ..runs.run import Run
from ..runs.spec import RunSpec
from .workspace import Workspace

T = TypeVar("T")
Spec = TypeVar("Spec", bound=RunSpec)
Summary = TypeVar("Summary", bound=Result)
Unit = TypeVar("Unit", bound=Result)

# A run stores its summary when its process ends, so in these states the stored one is behind.
_SUMMARY_IS_BEHIND = ("queued", "running", "waiting", "interrupted")
_MOST_CACHED = 200


@dataclass(frozen=True)
class Results(Generic[Spec, Summary]):
    """The settings, summary and units of a stored run, or of a preview if `run` is None.

    `stored_units` holds each finished unit by name, as JSON or as its model. `names` says how to
    refer to users: the summary has been through it, and whatever else a section reads must be too.
    Visitors to a page share one of these, so change nothing in it.
    """

    workspace: Workspace
    spec: Spec
    summary: Summary
    stored_units: Mapping[str, Any]
    engines: Sequence[str]
    run: Run | None = None
    preview_dataset: Dataset | None = None
    names: Names = field(default_factory=Names)
    _cache: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def dataset(self) -> Dataset | None:
        """The data as the run saw it. It raises `TraitscopeError` if that has been deleted."""
        if self.run:
            return self.workspace.dataset_of(self.run)
        return self.preview_dataset

    @property
    def verdict(self) -> str:
        """The results in a sentence or two: the summary's own, or else the sections' first lead."""
        if verdict := getattr(self.summary, "verdict", ""):
            return verdict
        every = flattened(self.sections(), lambda view: view.in_terminal)
        blocks = (block for section in every for block in section.blocks)
        return next((block.text for block in blocks if isinstance(block, Lead)), "")

    @property
    def notes(self) -> Sequence[str]:
        """What was left out of the results, or fell short."""
        return getattr(self.summary, "notes", ())

    @property
    def about(self) -> str:
        """One line that names the run, its data, its engines, its split and its users."""
        if self.run:
            parts = [self.run.title, self.run.dataset_name]
        else:
            parts = ["A preview, not stored", self.dataset.name if self.dataset else ""]
        parts += map(engine_label, self.engines)
        if cohort := getattr(self.summary, "cohort", None):
            parts += [cohort.split.text, cohort.sentence]
        return " · ".join(filter(None, parts))

    def units(self, model: type[Unit]) -> Mapping[str, Unit]:
        """Give the finished units by name, each read as the `model` when it is asked for."""

        def read(name: str) -> Unit:
            return model.model_validate(self.stored_units[name])

        return self.cached(("units", model), lambda: LazyMapping(self.stored_units, read))

    def sections(self) -> Sequence[Part]:
        """Lay the results out, as their kind of run does."""
        return self.cached("sections", lambda: kind_named(self.spec.kind).lay_out(self))

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """Make something from these results once, such as a figure, and keep it under `key`."""
        try:
            kept: T = self._cache[key]
        except KeyError:
            if len(self._cache) > _MOST_CACHED:
                self._cache.clear()
            kept = self._cache[key] = make()
        return kept


def stored_results(workspace: Workspace, run_id: str, names: Names | None = None) -> Results:
    """Read a run's results. One that is still under way is summarised as far as it has come."""
    run = workspace.runs.get(run_id)
    kind = kind_named(run.kind)
    spec = kind.spec_class.model_validate(run.spec)
    units = workspace.runs.lazy_units(run_id)
    if run.summary and run.status not in _SUMMARY_IS_BEHIND:
        summary = kind.summary_class.model_validate(run.summary)
    else:
        job = workspace.job(spec, workspace.dataset_of(run))
        summary = job.summarise(read_units(job, units))
    if names:
        summary = type(summary).model_validate(names.stored(summary.to_json()))
    return Results(workspace, spec, summary, units, run.engines_used, run, names=names or Names())


def preview_results(workspace: Workspace, spec: RunSpec, dataset: Dataset | None) -> Results:
    """Do a small run that calls no model, on the spot, and store nothing of it but profiles."""
    job = workspace.job(spec, dataset)
    units, summary = run_in_memory(job)
    engines = [engine.name for engine in job.engines]
    if dataset:  # an engine's name says whether it ran without its embedding model
        engines = [workspace.lab(dataset).engine(engine).name for engine in job.engines]
    return Results(workspace, spec, summary, units, engines, preview_dataset=dataset)
