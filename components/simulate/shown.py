"""The test that the page shows: a stored run, or until there is one, a small free preview."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import streamlit as st

from core.datasets import Dataset
from core.domain import EngineSpec, Json, method_name
from core.domain.engines import engine_label
from core.experiments.simulation.results import SimulationSummary, SimulationUnit
from core.experiments.simulation.spec import SimulationSpec
from core.runs.executor import read_units, run_in_memory
from core.workspace import Run, Workspace

from ..shell.choices import Choices

_PREVIEW = {"users": 10, "engine": EngineSpec(), "profile_engine": None}


@dataclass(frozen=True)
class Shown:
    """Shared by all visitors. `run` is None for a preview."""

    spec: SimulationSpec
    dataset: Dataset
    summary: SimulationSummary
    users: Sequence[str]
    stored_unit: Callable[[str], Json | SimulationUnit | None]
    run: Run | None = None

    def unit(self, user: str) -> SimulationUnit:
        return SimulationUnit.model_validate(self.stored_unit(user))

    @cached_property
    def units(self) -> Mapping[str, SimulationUnit]:
        return {user: self.unit(user) for user in self.users}

    @property
    def about(self) -> str:
        summary, agents = self.summary, f"{method_name(self.spec.method)} agents"
        parts = [agents if self.run else f"A preview with {agents}", self.dataset.name]
        return " · ".join([*parts, engine_label(summary.engine), summary.cohort.sentence])


def shown_of(chosen: Choices, run: Run | None, spec: SimulationSpec) -> Shown:
    space, data = chosen.workspace, chosen.dataset
    if run:
        return _stored(space, data, (str(space.home), data.name, run.id, run.revision))
    free = spec.model_copy(update=_PREVIEW)
    return _preview(space, data, free, (str(data.folder), data.name, free.model_dump_json()))


@st.cache_resource(max_entries=8, show_spinner="Reading the run")
def _stored(_space: Workspace, _data: Dataset, key: tuple[str, str, str, object]) -> Shown:
    run = _space.runs.get(key[2])
    spec, data = SimulationSpec.model_validate(run.spec), _space.dataset_of(run) or _data
    if run.status in ("queued", "running", "waiting", "interrupted") or not run.summary:
        job = _space.job(spec, data)
        summary = job.summarise(read_units(job, _space.runs.lazy_units(run.id)))
    else:
        summary = SimulationSummary.model_validate(run.summary)
    users = _space.runs.unit_names(run.id)
    return Shown(spec, data, summary, users, partial(_space.runs.unit, run.id), run)


@st.cache_resource(max_entries=8, show_spinner="Letting a few users' agents browse")
def _preview(_space: Workspace, _data: Dataset, _spec: SimulationSpec, key: object) -> Shown:
    units, summary = run_in_memory(_space.job(_spec, _data))
    return Shown(_spec, _data, summary, list(units), units.get)
