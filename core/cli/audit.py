"""`traitscope audit`: check a cohort's profiles."""

from typing import Annotated

import typer

from ..profiles import AUDITED
from ..workspace import Run, Workspace
from . import options as o
from .handover import Method, settings_from, spending_from
from .output import print_json, print_table, say
from .running import carry_out, conclude, run_fields

_SHOWN = 15


def audit(
    context: typer.Context,
    users: Annotated[int, typer.Option(min=1, help="Users to draw.")] = 40,
    method: Method = AUDITED,
    seeds: Annotated[
        int, typer.Option(min=0, max=10, help="More builds of each profile, to test stability.")
    ] = 2,
    tasks: Annotated[
        str, typer.Option(help="Where effects are tested.", show_default="all that apply")
    ] = "",
    dataset: o.DatasetName = o.DEFAULT_DATASET,
    seed: o.Seed = 0,
    as_json: o.AsJson = False,
    engine: o.OneEngine = "embedded",
    base_url: o.BaseUrl = "",
    max_tokens: o.MaxTokens = None,
    window: o.Window = 15,
    passes: o.Passes = 3,
    max_traits: o.MaxTraits = 12,
    path: o.PathKind = "template",
    rule: o.Rule = "placebo",
    probes: o.Probes = None,
    max_probes: o.MaxProbes = None,
    placebo_runs: o.PlaceboRuns = 5,
    fields: o.Fields = None,
    hide_titles: o.HideTitles = False,
    concurrency: o.Concurrency = 8,
    max_cost: o.MaxCost = None,
    max_calls: o.MaxCalls = None,
    dry_run: o.DryRun = False,
    yes: o.Yes = False,
) -> None:
    """Check a cohort's profiles, and list the traits that need a look, worst first."""
    from ..audit import AuditSpec

    [builder], _ = o.engine_specs([engine], None, base_url, max_tokens)
    spec = AuditSpec(
        method=method,
        users=users,
        seeds=seeds,
        tasks=o.names(tasks),
        engine=builder,
        profile=settings_from(context.params),
    )
    workspace = Workspace()
    data = workspace.datasets.open(dataset)
    run = carry_out(workspace, spec, data, spending_from(context.params), as_json)
    if as_json:
        print_json({"results": []} | run.summary | run_fields(run))
    elif run.summary:
        _print(run)
    conclude(run)


def _print(run: Run) -> None:
    from ..audit.tables import notes, queue_table, rates_table

    say(f"{run.title} · {run.dataset_name} · engine: {run.summary['profile_engine']}")
    flagged = [trait for trait in run.summary["traits"] if trait["flags"]]
    for table in (rates_table(run.results), queue_table(flagged[:_SHOWN])):
        if len(table):
            print_table(list(table.columns), table.itertuples(index=False))
    for line in (*notes(run.summary), run.summary["verdict"]):
        say(line)
    if flagged:
        say("Accept, reject or rewrite them on the dashboard's Audit page.")
