"""`traitscope segments`: group a cohort, or a stored run's users, by their profiles."""

from typing import Annotated, Any

import typer

from ...domain import Json
from ...experiments.segments.spec import SegmentsSpec
from ...experiments.segments.stored import segments_of_run
from ...workspace import Run, Workspace
from ...workspace.results import Results
from ..options import taking
from ..output import print_json
from ..run_list import run_fields
from ..sections import print_results
from ..spec_options import options_of_spec
from ..starting import start_run


@taking(options_of_spec(SegmentsSpec))
def segments(
    run_id: Annotated[
        str, typer.Option("--run", metavar="ID", help="Group a stored run's users instead.")
    ] = "",
    **given: Any,
) -> None:
    """Group users into named segments by their profiles, and score each segment's agents."""
    if not run_id:
        start_run(SegmentsSpec, given, document=_document)
        return
    workspace = Workspace()
    run = workspace.runs.get(run_id, summary=False)
    summary = segments_of_run(workspace, run_id, given["method"] or "")
    if given["as_json"]:
        print_json(summary.to_json() | run_fields(run))
    else:
        print_results(Results(workspace, SegmentsSpec(), summary, {}, [summary.engine], run))


def _document(workspace: Workspace, run: Run) -> Json:
    if not run.summary:
        return {"segments": []}
    return segments_of_run(workspace, run.id).to_json()
