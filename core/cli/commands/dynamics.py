"""`traitscope dynamics`: run PsyDyBench, or score ratings made elsewhere."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ...datasets import read_text
from ...domain import Json, TraitscopeError, UnknownChoice, choose
from ...workspace import Workspace
from .. import options as o
from ..option_groups import SPENDING, spending_from, taking
from ..options import RunId
from ..output import note, print_json, print_table, say, write_files
from ..running import carry_out, conclude, run_fields

dynamics = typer.Typer(help="Do personas vary over time as people do?", no_args_is_help=True)

Scoring = Annotated[str, Option(help="corrected, or published to match the authors' numbers.")]
_PANEL = "Ablations"


@dynamics.command()
@taking(SPENDING)
def run(
    personas: Annotated[int, Option(help="How many personas to seed.")] = 300,
    days: Annotated[int, Option(help="Days for each persona.")] = 6,
    cultures: Annotated[bool, Option("--cultures", help="Deal personas to six nations.")] = False,
    scoring: Scoring = "corrected",
    seed: o.Seed = 0,
    as_json: o.AsJson = False,
    engine: o.Engines = None,
    writer: Annotated[
        str,
        Option("--writer", "--profile-engine", help="Writes the texts.", rich_help_panel="Engine"),
    ] = "embedded",
    base_url: o.BaseUrl = "",
    max_tokens: o.MaxTokens = None,
    reasoning: o.Reasoning = "",
    short_texts: Annotated[
        bool, Option("--short-texts", help="A few sentences each.", rich_help_panel="Engine")
    ] = False,
    anchor: Annotated[
        bool, Option(help="Tell the rater each usual level.", rich_help_panel=_PANEL)
    ] = True,
    temperature: Annotated[float, Option(help="The rater's.", rich_help_panel=_PANEL)] = 0.8,
    repeats: Annotated[int, Option(help="Ratings of each day.", rich_help_panel=_PANEL)] = 1,
    extra_states: Annotated[
        bool, Option("--extra-states", help="Exhaustion, fatigue, flow.", rich_help_panel=_PANEL)
    ] = False,
    prompt: Annotated[
        str, Option(help="A variant's name, or a template file.", rich_help_panel=_PANEL)
    ] = "standard",
    search: Annotated[
        bool,
        Option("--search", help="Tune the prompt on half the personas.", rich_help_panel=_PANEL),
    ] = False,
    show_day_type: Annotated[
        bool,
        Option("--show-day-type", help="Tell the rater the day's type.", rich_help_panel=_PANEL),
    ] = False,
    keep_leaks: Annotated[
        bool,
        Option("--keep-leaks", help="Let texts name states and scores.", rich_help_panel=_PANEL),
    ] = False,
    **given: Any,
) -> None:
    """Seed personas, write their days, have each engine rate them, and score the ratings."""
    from ...experiments.psydybench.scoring.scorecard import SCORINGS
    from ...experiments.psydybench.spec import DynamicsSpec

    raters, author = o.engine_specs(engine, writer or "embedded", base_url, max_tokens, reasoning)
    settings = {
        "personas": personas,
        "days": days,
        "seed": seed,
        "engines": raters,
        "profile_engine": author,
        "scoring": choose("scoring", scoring, SCORINGS),
        "cultures": cultures,
        "anchor": anchor,
        "temperature": temperature,
        "repeats": repeats,
        "extra_states": extra_states,
        "search": search,
        "show_day_type": show_day_type,
        "keep_leaks": keep_leaks,
        "short_texts": short_texts,
    }
    spec = DynamicsSpec.model_validate(settings | _prompt_setting(prompt))
    spending = spending_from(given)
    done = carry_out(Workspace(), spec, None, spending, as_json)
    if as_json:
        print_json({"results": [], "scores": {}} | done.summary | run_fields(done))
    elif done.summary:
        print_scores(done.summary)
    conclude(done)


@dynamics.command()
def score(
    ratings: Annotated[Path, Argument(help="persona_id, day, and a column for each state.")],
    population: Annotated[Path | None, Option(help="The personas' traits.")] = None,
    indicators: Annotated[Path | None, Option(help="The days' indicators.")] = None,
    scoring: Scoring = "corrected",
    as_json: o.AsJson = False,
) -> None:
    """Score a table of ratings. A score whose inputs are missing is unavailable."""
    from ...experiments.psydybench.rating_files import score_ratings

    summary = score_ratings(ratings, population, indicators, scoring=scoring)
    print_json(summary) if as_json else print_scores(summary)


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
    from ...experiments.psydybench.spec import DynamicsSpec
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
    files |= {"prompt.txt": spec.template} if spec.template else {}
    write_files(out, files)
    if as_json:
        print_json({"files": [str(out / name) for name in files]})
    else:
        say(f"Wrote {', '.join(files)} to {out}.")


def _prompt_setting(prompt: str) -> Json:
    from ...experiments.psydybench.spec import prompt_variants

    if prompt in prompt_variants():
        return {"prompt": prompt}
    if not Path(prompt).is_file():
        raise UnknownChoice("prompt", prompt, [*prompt_variants(), "the path of a template file"])
    if not (text := read_text(prompt)).strip():
        raise TraitscopeError(f"The prompt {prompt} is empty.")
    return {"template": text}


def print_scores(stored: Json) -> None:
    """The tables and the verdict of a run's summary, or of a scored file's."""
    import pandas as pd

    from ...experiments.psydybench import tables
    from ...experiments.psydybench.results import DynamicsSummary
    from ...experiments.psydybench.verdict import caveats, cultures_verdict, search_verdict

    def show(table: pd.DataFrame, title: str) -> None:
        if len(table):
            cells = table.astype(object).where(table.notna(), None)
            print_table(list(table.columns), cells.to_numpy().tolist(), title)

    summary = DynamicsSummary.model_validate(stored)
    cards = summary.raters
    if cards and cards[0].scores:
        title = f"{cards[0].name}: {summary.scoring} scoring, with 95% intervals"
        show(tables.scores_table(cards[0]).drop(columns="Key"), title)
        show(tables.states_table(cards[0]), "By state")
        show(tables.extra_states_table(cards[0]), "Extra states")
        if cards[0].cultures:
            show(tables.cultures_table(cards[0].cultures), cultures_verdict(cards[0]))
    if len(cards) > 1:
        show(tables.raters_table(cards), "Raters and references")
    show(tables.search_table(summary.search), "Prompt search")
    for search in summary.search:
        say(search_verdict(search))
    say(summary.verdict)
    for caveat in caveats(summary, cards[0]) if cards else ():
        note(caveat)
