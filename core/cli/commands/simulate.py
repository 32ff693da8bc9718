"""`traitscope simulate`: a simulated A/B test, checked against real data."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...recommenders.limits import MOST_ARMS, require_few_arms
from ...runs.methods.own_methods import load_functions
from ...workspace import Run, Workspace
from .. import options as o
from ..option_groups import (
    ENGINE,
    PROFILE,
    SPENDING,
    server_from,
    settings_from,
    spending_from,
    taking,
)
from ..output import print_json, print_table, say
from ..running import carry_out, conclude, run_fields
from .evaluate import Cohort, ProfileSeed, cohort_from, loaded_method

_ARMS_HELP = (
    "Comma-separated: random, popular, item-knn, content, als, a file of user,item,rank or "
    "user,item,score (with an arm column for several), or module:function. "
    f"At most {MOST_ARMS}."
)


@taking(ENGINE, PROFILE, SPENDING)
def simulate(
    arms: Annotated[str, typer.Option(help=_ARMS_HELP, show_default="the built-in five")] = "",
    method: Annotated[str, typer.Option(help="Any one of evaluate's methods.")] = "apg",
    users: Annotated[
        int | None, typer.Option(min=1, help="Users to draw.", show_default="100, or all in a file")
    ] = None,
    pages: Annotated[int, typer.Option(min=1, max=50, help="Most pages in a session.")] = 5,
    page_size: Annotated[int, typer.Option(min=1, max=50, help="Items on a page.")] = 5,
    rounds: Annotated[int, typer.Option(min=1, max=20, help="Sessions in each arm.")] = 1,
    truth: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="user,item,rating from random exposure, to check against.",
            show_default="held-out events",
        ),
    ] = None,
    control: Annotated[bool, typer.Option(help="Also run the agent with no profile.")] = True,
    cohort: Cohort = "everyone",
    dataset: o.DatasetName = o.DEFAULT_DATASET,
    profile_engine: o.ProfileEngine = None,
    profile_seed: ProfileSeed = None,
    as_json: o.AsJson = False,
    **given: Any,
) -> None:
    """Let agents browse two or more recommenders, and check their preference against real data."""
    from ...experiments.simulation.spec import DEFAULT_ARMS
    from ...experiments.simulation.starting import simulation_spec

    [engine], builder = o.engine_specs([given["engine"]], profile_engine, *server_from(given))
    workspace = Workspace()
    data = workspace.datasets.open(dataset)
    listed = [name.strip() for name in arms.split(",") if name.strip()] or list(DEFAULT_ARMS)
    require_few_arms(len(listed))
    load_functions(listed)
    spec = simulation_spec(
        workspace,
        data,
        listed,
        truth,
        method=loaded_method(workspace, data, method),
        pages=pages,
        page_size=page_size,
        rounds=rounds,
        control=control,
        cohort=cohort_from(cohort),
        seed=given["seed"],
        engine=engine,
        profile_engine=builder,
        profile=settings_from(given if profile_seed is None else given | {"seed": profile_seed}),
        **({"users": users} if users else {}),
    )
    run = carry_out(workspace, spec, data, spending_from(given), as_json)
    if as_json:
        print_json({"results": [], "reality": []} | run.summary | run_fields(run))
    elif run.summary:
        print_simulation(run)
    conclude(run)


def print_simulation(run: Run) -> None:
    from ...experiments.simulation.results import SimulationSummary
    from ...experiments.simulation.tables import gap_table, score_table

    summary = SimulationSummary.model_validate(run.summary)
    say(f"{run.title} · {run.dataset_name} · engine: {summary.engine}")
    scores = score_table(summary, [*summary.results, *summary.real])
    for table in (scores, score_table(summary, summary.rounds), gap_table(summary)):
        if len(table):
            print_table(list(table.columns), table.itertuples(index=False))
    intervals = "Means with 95% intervals, in which the user is the unit."
    for line in (intervals, summary.caveat, *summary.notes, summary.verdict):
        say(line)
