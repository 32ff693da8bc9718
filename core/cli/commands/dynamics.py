"""`traitscope dynamics`: run PsyDyBench, or score ratings made elsewhere."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ...datasets import read_text
from ...domain import Json, TraitscopeError, UnknownChoice
from ...experiments.psydybench.spec import DynamicsSpec, prompt_variants
from ...workspace import Workspace
from .. import options as o
from ..options import RunId, taking
from ..output import print_json, print_outcome, write_files
from ..sections import print_results
from ..spec_options import options_of_spec
from ..starting import start_run

dynamics = typer.Typer(help="Do personas vary over time as people do?", no_args_is_help=True)

Scoring = Annotated[str, Option(help=DynamicsSpec.model_fields["scoring"].description)]


@dynamics.command()
@taking(options_of_spec(DynamicsSpec))
def run(**given: Any) -> None:
    """Seed personas, write their days, have each engine rate them, and score the ratings."""
    start_run(DynamicsSpec, given, _with_prompt, lambda _, done: {"scores": {}} | done.summary)


@dynamics.command()
def score(
    ratings: Annotated[Path, Argument(help="persona_id, day, and a column for each state.")],
    population: Annotated[Path | None, Option(help="The personas' traits.")] = None,
    indicators: Annotated[Path | None, Option(help="The days' indicators.")] = None,
    scoring: Scoring = "corrected",
    as_json: o.AsJson = False,
) -> None:
    """Score a table of ratings. A score whose inputs are missing is unavailable."""
    from ...experiments.psydybench.shown import file_results

    results = file_results(Workspace(), ratings, population, indicators, scoring=scoring)
    if as_json:
        print_json(results.summary.to_json())
    else:
        print_results(results)


@dynamics.command("prompt")
def show_prompt(
    variant: Annotated[str, Argument(help="The variant to start from.")] = "standard",
) -> None:
    """Print the rating prompt, to edit and pass to `run --prompt FILE`."""
    from ...experiments.psydybench.raters.prompted import rating_prompt

    print(rating_prompt(variant), end="")


@dynamics.command()
def export(
    run_id: RunId,
    out: Annotated[Path, Option(help="A new or empty folder.")],
    as_json: o.AsJson = False,
) -> None:
    """Write a run's personas, days and ratings, with their texts, as CSV files."""
    from ...experiments.psydybench.frames import exported_frames
    from ...experiments.psydybench.results import PersonaUnit
    from ...reports.tables import to_csv

    runs = Workspace().runs
    stored = runs.get(run_id, summary=False)
    if stored.kind != "dynamics":
        raise UnknownChoice("dynamics run", run_id, [each.id for each in runs.list("dynamics")])
    if out.exists() and (out.is_file() or any(out.glob("[!.]*"))):
        raise TraitscopeError(f"The folder {out} is not empty. Name a new one.")
    spec = DynamicsSpec.model_validate(stored.spec)
    tables = exported_frames(spec, map(PersonaUnit.model_validate, runs.units(run_id).values()))
    files = {name: to_csv(table) for name, table in tables.items()}
    if spec.template:
        files["prompt.txt"] = spec.template
    write_files(out, files)
    written = [str(out / name) for name in files]
    print_outcome(as_json, {"files": written}, f"Wrote {', '.join(files)} to {out}.")


def _with_prompt(values: Json, *_: object) -> DynamicsSpec:
    """Make the spec. `--prompt` names a shipped variant, or else a file with a template."""
    prompt = values.get("prompt")
    if prompt is None or prompt in prompt_variants():
        return DynamicsSpec(**values)
    if not Path(prompt).is_file():
        raise UnknownChoice("prompt", prompt, [*prompt_variants(), "the path of a template file"])
    template = read_text(prompt)
    if not template.strip():
        raise TraitscopeError(f"The prompt {prompt} is empty.")
    del values["prompt"]
    return DynamicsSpec(template=template, **values)
