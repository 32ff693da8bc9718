"""`traitscope audit`: check a cohort's profiles."""

from typing import Annotated, Any

import typer

from ...profiles import AUDITED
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
from .evaluate import Cohort, cohort_from

_SHOWN = 15


@taking(ENGINE, PROFILE, SPENDING)
def audit(
    users: Annotated[int, typer.Option(min=1, help="Users to draw.")] = 40,
    method: o.Method = AUDITED,
    seeds: Annotated[
        int, typer.Option(min=0, max=10, help="More builds of each profile, to test stability.")
    ] = 2,
    tasks: Annotated[
        str, typer.Option(help="Where effects are tested.", show_default="all that apply")
    ] = "",
    judge: Annotated[
        str | None,
        typer.Option(metavar="ENGINE", help="A model that also checks each profile, in one call."),
    ] = None,
    cohort: Cohort = "longest",
    dataset: o.DatasetName = o.DEFAULT_DATASET,
    as_json: o.AsJson = False,
    **given: Any,
) -> None:
    """Check a cohort's profiles, and list the traits that need a look, worst first."""
    from ...experiments.audit.spec import AuditSpec

    [builder], judging = o.engine_specs([given["engine"]], judge, *server_from(given))
    spec = AuditSpec(
        method=method,
        users=users,
        seeds=seeds,
        tasks=o.names(tasks),
        engine=builder,
        profile=settings_from(given),
        judge=judging,
        cohort=cohort_from(cohort),
    )
    workspace = Workspace()
    data = workspace.datasets.open(dataset)
    run = carry_out(workspace, spec, data, spending_from(given), as_json)
    if as_json:
        print_json({"results": []} | run.summary | run_fields(run))
    elif run.summary:
        _print(run)
    conclude(run)


def _print(run: Run) -> None:
    from ...experiments.audit.results import AuditSummary
    from ...experiments.audit.tables import queue_table, rates_table
    from ...experiments.audit.verdict import notes

    summary = AuditSummary.model_validate(run.summary)
    judge = f" · judge: {summary.judge}" if summary.judge else ""
    say(f"{run.title} · {run.dataset_name} · engine: {summary.profile_engine}{judge}")
    for table in (rates_table(summary.results), queue_table(summary.flagged[:_SHOWN])):
        if len(table):
            print_table(list(table.columns), table.itertuples(index=False))
    for line in (*notes(summary), summary.verdict):
        say(line)
    if summary.flagged:
        say("Review them on the dashboard's Audit page, which leaves out those already accepted.")
