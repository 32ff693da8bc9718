"""Simulated A/B tests from whatever a user has: names, files, DataFrames and functions."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...datasets import Dataset, Source
from ...llm import Limits
from ...recommenders.serving import require_few_arms
from ...runs.run import Run
from ...workspace.workspace import Workspace
from .arms import GivenArm, add_arm, add_truth
from .spec import DEFAULT_ARMS, Arm, SimulationSpec

GivenArms = Sequence[GivenArm] | Mapping[str, GivenArm]


def simulation_spec(
    workspace: Workspace,
    dataset: Dataset | str,
    arms: GivenArms = DEFAULT_ARMS,
    truth: Source | None = None,
    **settings: Any,
) -> SimulationSpec:
    """Make a spec, and store its tables in the workspace.

    An arm is a built-in one's name, a file or DataFrame of rankings, or a function of the user,
    their picks so far and a count. A mapping gives the arms their names. `settings` are the other
    fields of `SimulationSpec`.
    """
    context = workspace.lab(dataset)
    listed = arms.split(",") if isinstance(arms, str) else arms
    named = listed.items() if isinstance(listed, Mapping) else [("", arm) for arm in listed]
    require_few_arms(len(named))
    added: list[Arm] = []
    for name, given in named:
        added += add_arm(context, given, name)
        require_few_arms(len(added))
    return SimulationSpec(
        arms=tuple(added),
        truth=None if truth is None else add_truth(context, truth),
        **settings,
    )


def simulate(
    workspace: Workspace,
    dataset: Dataset | str,
    arms: GivenArms = DEFAULT_ARMS,
    truth: Source | None = None,
    *,
    limits: Limits | None = None,
    **settings: Any,
) -> Run:
    """Run the test here and now. Its `summary` is the JSON of `traitscope simulate`."""
    spec = simulation_spec(workspace, dataset, arms, truth, **settings)
    return workspace.run(spec, dataset, limits=limits)
