"""Starting a run from a command's options, for any kind of run."""

from collections.abc import Callable

from ..datasets import Dataset
from ..domain import Json
from ..runs.spec import RunSpec
from ..workspace import Run, Workspace
from .output import print_json
from .run_list import run_fields
from .running import carry_out, conclude, spending_from
from .sections import print_run_results
from .settings import spec_values

SpecMaker = Callable[[Json, Workspace, Dataset | None], RunSpec]
"""Makes a spec from the values of its fields, where that takes more than the model itself."""


def start_run(
    spec_class: type[RunSpec],
    given: Json,
    make_spec: SpecMaker | None = None,
    document: Callable[[Workspace, Run], Json] = lambda workspace, run: run.summary,
) -> Run:
    """Make a spec from a command's options, do its run, print the results, and return the run.

    `document` gives what `--json` prints of the results.
    """
    workspace = Workspace()
    dataset = workspace.datasets.open(given["dataset"]) if spec_class.uses_dataset() else None
    values = spec_values(spec_class, given, workspace, dataset)
    spec = make_spec(values, workspace, dataset) if make_spec else spec_class(**values)
    run = carry_out(workspace, spec, dataset, spending_from(given), given["as_json"])
    if given["as_json"]:
        print_json({"results": []} | document(workspace, run) | run_fields(run))
    elif run.summary:
        print_run_results(workspace, run)
    conclude(run)
    return run
