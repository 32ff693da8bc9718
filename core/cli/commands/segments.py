"""`traitscope segments`: group a cohort by its profiles."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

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

if TYPE_CHECKING:
    from ...experiments.segments.results import SegmentsSummary


@taking(ENGINE, PROFILE, SPENDING)
def segments(
    users: Annotated[int | None, typer.Option(min=1, show_default="200")] = None,
    method: Annotated[str, typer.Option(help="Whose profiles to group.", show_default="apg")] = "",
    run_id: Annotated[
        str, typer.Option("--run", metavar="ID", help="Group a stored run's users instead.")
    ] = "",
    runs: Annotated[int, typer.Option(min=1, max=100, help="Questions to each agent.")] = 5,
    cohort: Cohort = "everyone",
    profile_seed: ProfileSeed = None,
    dataset: o.DatasetName = o.DEFAULT_DATASET,
    as_json: o.AsJson = False,
    **given: Any,
) -> None:
    """Group users into named segments by their profiles, and score each segment's agents."""
    from ...experiments.segments.spec import SegmentsSpec
    from ...experiments.segments.stored import segments_of_run

    workspace = Workspace()
    if run_id:
        run = workspace.runs.get(run_id, summary=False)
        _print(run, segments_of_run(workspace, run_id, method), as_json)
        return
    [engine], _ = o.engine_specs([given["engine"]], None, *server_from(given))
    seed = given["seed"] if profile_seed is None else profile_seed
    chosen: dict[str, Any] = {"users": users} if users else {}
    data = workspace.datasets.open(dataset)
    spec = SegmentsSpec(
        method=loaded_method(workspace, data, method or "apg"),
        runs=runs,
        cohort=cohort_from(cohort),
        seed=given["seed"],
        engine=engine,
        profile=settings_from(given | {"seed": seed}),
        **chosen,
    )
    run = carry_out(workspace, spec, data, spending_from(given), as_json)
    if run.summary:
        _print(run, segments_of_run(workspace, run.id), as_json)
    elif as_json:
        print_json({"segments": []} | run_fields(run))
    conclude(run)


def _print(run: Run, summary: "SegmentsSummary", as_json: bool) -> None:
    from ...experiments.segments.stored import as_cohort
    from ...experiments.segments.tables import segments_table
    from ...experiments.segments.verdict import score_note, source_note, stability_note

    if as_json:
        print_json(summary.to_json() | run_fields(run))
        return
    say(f"{run.title} · {run.dataset_name} · engine: {summary.engine}")
    if len(table := segments_table(summary)):
        print_table(list(table.columns), table.itertuples(index=False))
    for line in (source_note(summary), stability_note(summary), score_note(summary)):
        if line:
            say(line)
    say(summary.verdict)
    for segment in summary.segments[:1]:
        say(f"To run on one segment, add: --cohort {as_cohort(run, summary, segment)}")
        say("To evaluate it against the same kind of candidates, also add: --fair-test")
