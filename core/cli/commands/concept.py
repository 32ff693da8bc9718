"""`traitscope concept`: who would choose items that the log lacks."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...workspace import Run, Workspace
from .. import options as o
from ..option_groups import (
    ENGINE,
    PROFILE,
    SPENDING,
    engine_from,
    settings_from,
    spending_from,
    taking,
)
from ..output import print_json, print_table, say
from ..running import carry_out, conclude, run_fields
from .evaluate import Cohort, cohort_from, loaded_method

_ITEMS = "A table with a title for each item, and any of its other fields."


@taking(ENGINE, PROFILE, SPENDING)
def concept(
    items: Annotated[Path, typer.Argument(metavar="ITEMS.csv", help=_ITEMS)],
    users: Annotated[
        int | None, typer.Option(min=1, help="Users to draw.", show_default="200")
    ] = None,
    method: o.Method = "apg",
    cohort: Cohort = "everyone",
    rounds: Annotated[
        int, typer.Option(min=1, max=20, help="Shelves on which each agent meets each item.")
    ] = 3,
    explained: Annotated[
        int, typer.Option(min=0, help="Users on whom each trait's effect is measured.")
    ] = 60,
    back_test: Annotated[
        int, typer.Option(min=0, max=200, help="Real items to treat as new, as a check.")
    ] = 30,
    encoding: o.Encoding = "",
    dataset: o.DatasetName = o.DEFAULT_DATASET,
    as_json: o.AsJson = False,
    **given: Any,
) -> None:
    """Offer new items to a cohort's agents, and say which segments choose them."""
    from ...experiments.concept.item_file import read_items
    from ...experiments.concept.spec import ConceptSpec

    workspace = Workspace()
    data = workspace.datasets.open(dataset)
    sized: dict[str, Any] = {"users": users} if users else {}
    spec = ConceptSpec(
        items=read_items(items, encoding=encoding),
        file=str(items),
        method=loaded_method(workspace, data, method),
        cohort=cohort_from(cohort),
        rounds=rounds,
        explained=explained,
        back_test=back_test,
        engine=engine_from(given),
        profile=settings_from(given),
        **sized,
    )
    run = carry_out(workspace, spec, data, spending_from(given), as_json)
    if as_json:
        print_json({"results": []} | run.summary | run_fields(run))
    elif run.summary:
        print_concept(run)
    conclude(run)


def print_concept(run: Run) -> None:
    from ...experiments.concept.results import ConceptSummary
    from ...experiments.concept.tables import for_reading, share_table, trait_table
    from ...experiments.concept.verdict import LIMIT

    summary = ConceptSummary.model_validate(run.summary)
    say(f"{run.title} · {run.dataset_name} · engine: {', '.join(run.engines_used)}")
    for table in map(for_reading, (share_table(summary), trait_table(summary))):
        if len(table):
            print_table(list(table.columns), table.itertuples(index=False))
    for line in (*summary.notes, summary.verdict, LIMIT):
        say(line)
