"""Simulated A/B tests from whatever a user has: names, files, DataFrames and functions."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...datasets import Dataset, Source
from ...datasets.tables.options import READ_OPTIONS, ReadOptions
from ...domain import choose
from ...llm import Limits
from ...recommenders.serving import require_few_arms
from ...recommenders.table_roles import TABLE_ROLES
from ...runs.cohort import UserList
from ...runs.run import Run
from ...workspace.workspace import Workspace
from .arms import GivenArm, add_arm, add_truth, is_table
from .spec import DEFAULT_ARMS, Arm, SimulationSpec
from .tables_given import GivenTables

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
    fields of `SimulationSpec`, and those of `ReadOptions`, such as `columns`.
    """
    options = ReadOptions(**{name: settings.pop(name) for name in READ_OPTIONS if name in settings})
    listed = arms.split(",") if isinstance(arms, str) else arms
    named = listed.items() if isinstance(listed, Mapping) else [("", arm) for arm in listed]
    require_few_arms(len(named))
    for role in options.columns:
        choose("role", role.rpartition(":")[2], TABLE_ROLES)
    listed_users = isinstance(settings.get("cohort"), UserList)
    files = sum(is_table(given) for _, given in named) + (truth is not None) + listed_users
    tables = GivenTables(workspace.lab(dataset), options, several=files > 1)
    added: list[Arm] = []
    for name, given in named:
        added += add_arm(tables, given, name)
        require_few_arms(len(added))
    stored_truth = None if truth is None else add_truth(tables, truth)
    tables.check_columns(beside_cohort=listed_users)
    return SimulationSpec(arms=tuple(added), truth=stored_truth, **settings)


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
