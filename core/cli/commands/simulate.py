"""`traitscope simulate`: a simulated A/B test, checked against real data."""

from pathlib import Path
from typing import Any

from ...datasets import Dataset
from ...domain import Json
from ...experiments.simulation.spec import DEFAULT_ARMS, SimulationSpec
from ...experiments.simulation.starting import simulation_spec
from ...recommenders.serving import require_few_arms
from ...recommenders.table_roles import TABLE_ROLES
from ...runs.methods.own_methods import load_functions
from ...workspace import Workspace
from ..options import taking
from ..reading import reading_options, reading_values
from ..spec_options import options_of_spec
from ..starting import start_run

_ROLES = f"{', '.join(TABLE_ROLES)}. FILE:ROLE is for one file"


@taking(options_of_spec(SimulationSpec), reading_options(_ROLES))
def simulate(**given: Any) -> None:
    """Let agents browse two or more recommenders, and check their preference against real data."""
    # An arm may be named twice, for an A/A test, so this list keeps its repeats.
    typed = [name.strip() for name in (given.pop("arms") or "").split(",")]
    arms = list(filter(None, typed)) or list(DEFAULT_ARMS)
    require_few_arms(len(arms))
    truth = given.pop("truth")

    def with_tables(values: Json, workspace: Workspace, dataset: Dataset | None) -> SimulationSpec:
        assert dataset
        load_functions(arms)
        values |= reading_values(given)
        return simulation_spec(workspace, dataset, arms, Path(truth) if truth else None, **values)

    start_run(SimulationSpec, given, with_tables, lambda _, run: {"reality": []} | run.summary)
