"""`traitscope simulate`: a simulated A/B test, checked against real data."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...datasets import Dataset
from ...domain import Json
from ...experiments.simulation.checks import table_faults
from ...experiments.simulation.results import SimulationSummary
from ...experiments.simulation.spec import DEFAULT_ARMS, SimulationSpec
from ...experiments.simulation.starting import simulation_spec
from ...recommenders.serving import require_few_arms
from ...recommenders.table_roles import TABLE_ROLES
from ...runs.methods.own_methods import load_functions
from ...workspace import Workspace
from ..options import taking
from ..output import note
from ..reading import reading_options, reading_values
from ..spec_options import options_of_spec
from ..starting import start_run

_ROLES = f"{', '.join(TABLE_ROLES)}. FILE:ROLE is for one file"
_GATE = typer.Option("--gate", help="Exit with 3 if a candidate is worse or unchecked.")
_FAILED_GATE = 3
_EMPTY: Json = {"reality": [], "decisions": [], "offline": []}


@taking(options_of_spec(SimulationSpec), reading_options(_ROLES))
def simulate(gate: Annotated[bool, _GATE] = False, **given: Any) -> None:
    """Compare recommenders with a baseline, by your log and by agents who browse them."""
    # An arm may be named twice, for an A/A test, so this list keeps its repeats.
    typed = [name.strip() for name in (given.pop("arms") or "").split(",")]
    arms = list(filter(None, typed)) or list(DEFAULT_ARMS)
    require_few_arms(len(arms))
    truth = given.pop("truth")

    def with_tables(values: Json, workspace: Workspace, dataset: Dataset | None) -> SimulationSpec:
        assert dataset
        load_functions(arms)
        values |= reading_values(given)
        spec = simulation_spec(workspace, dataset, arms, Path(truth) if truth else None, **values)
        for fault in table_faults(spec, workspace.lab(dataset)):
            note(fault.text)
        return spec

    run = start_run(SimulationSpec, given, with_tables, lambda _, run: _EMPTY | run.summary)
    if gate and not SimulationSummary.model_validate(run.summary).passes_gate:
        note("The gate is closed: a candidate is worse than the baseline, or unchecked.")
        raise typer.Exit(_FAILED_GATE)
