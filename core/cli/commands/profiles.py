"""`traitscope profiles`: list, export, import and report."""

import re
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from ...domain import Json, TraitscopeError, choose, user_name
from ...domain.wording import count
from ...profiles import AUDITED, METHODS, Profiler, ProfileSettings
from ...profiles.named.method import latest_methods
from ...tasks import TASKS, available_tasks
from ...workspace import Workspace
from .. import options as o
from ..options import ENGINE, SPENDING, engine_from, taking
from ..output import note, print_json, print_table, say, write_file
from ..run_list import run_fields
from ..running import approve, carry_out, conclude, spending_from
from ..settings import settings_from
from ..spec_options import PROFILE

profiles = typer.Typer(help="List, export and import profiles.", no_args_is_help=True)


@profiles.command("list")
def list_(dataset: o.DatasetName = o.DEFAULT_DATASET, as_json: o.AsJson = False) -> None:
    """List a dataset's stored profiles and named sets."""
    from ...workspace.transfer.profiles import list_profiles

    workspace = Workspace()
    rows = list_profiles(workspace, workspace.datasets.open(dataset))
    if as_json:
        print_json({"dataset": dataset, "profiles": rows})
    elif not rows:
        say(f"No profile of {dataset} is stored yet. Build one with: traitscope profile --user ID")
    else:
        print_table(
            ["Method", "Kind", "Engine", "Users", "Settings"],
            (
                [r["method"], r["kind"], r["engine"], r["users"], _flags(r["settings"])]
                for r in rows
            ),
        )


@profiles.command("export")
@taking(ENGINE, PROFILE, SPENDING)
def export_(
    out: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="The file to write.", show_default="standard output"),
    ] = None,
    form: Annotated[
        str, typer.Option("--format", help="jsonl, or prompts for another simulator.")
    ] = "jsonl",
    user: Annotated[list[str] | None, typer.Option(help="A user's id. Repeat for more.")] = None,
    users: Annotated[
        int | None, typer.Option(min=1, help="Users to draw.", show_default="all that are stored")
    ] = None,
    method: o.Method = AUDITED,
    task: Annotated[str, typer.Option(help="The task that prompts are for.")] = "ranking",
    dataset: o.DatasetName = o.DEFAULT_DATASET,
    as_json: o.AsJson = False,
    **given: Any,
) -> None:
    """Write profiles as JSON Lines, or as system prompts. Missing ones are built first."""
    from ...experiments.profiling.spec import ProfileSpec
    from ...workspace.transfer.profiles import profile_lines, prompt_lines

    prompts = choose("format", form, ("jsonl", "prompts")) == "prompts"
    choose("task", task, TASKS)
    if as_json and out is None:
        raise TraitscopeError("With --json, name the file for the profiles with --out.")
    builder = engine_from(given)
    workspace = Workspace()
    profiler = workspace.lab(dataset).profiler(builder, settings_from(given))
    chosen = _users(workspace, profiler, method, user or [], users)
    spec = ProfileSpec(
        users=tuple(chosen),
        methods=(method,),
        tasks=(task,) if prompts else (),
        engine=builder,
        profile=profiler.settings,
    )
    spending = spending_from(given)
    estimate = workspace.estimate(spec, dataset, batch=spending.limits.batch)
    if not estimate.most_calls:
        approve(workspace, lambda: estimate, profiler.dataset, spending, as_json)
    else:
        run = carry_out(workspace, spec, profiler.dataset, spending, as_json)
        if run.resumable:
            if as_json:
                print_json(run_fields(run))
            conclude(run)
    tasks: Sequence[str] = spec.tasks
    if not tasks and not builder.paid and method in METHODS:
        tasks = available_tasks(profiler.dataset)  # they cost nothing, so export every task's path
    for one in chosen:  # whatever can fail does so before a line is written
        profiler.profile(one, method)
        for each in tasks:
            profiler.cast(one, method, each)
    if prompts:
        lines = prompt_lines((profiler.cast(one, method, task) for one in chosen), task)
    else:
        lines = profile_lines(workspace, (profiler.profile(u, method) for u in chosen), profiler)
    if out is None:
        sys.stdout.writelines(lines)
    else:
        what = count(len(chosen), "system prompt" if prompts else "profile")
        write_file(out, lines, what, as_json, {"profiles": len(chosen)})


@profiles.command("import")
def import_(
    file: Annotated[
        Path, typer.Argument(help="A profile file, or a table with columns user and text.")
    ],
    name: Annotated[
        str | None, typer.Option(help="The set's name.", show_default="the file's name")
    ] = None,
    dataset: Annotated[
        str | None, typer.Option(help="Whose users.", show_default="the data they were made from")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a set of that name.")] = False,
    encoding: o.Encoding = "",
    as_json: o.AsJson = False,
) -> None:
    """Store profiles as a named set, which `evaluate --methods` and `audit --method` accept."""
    from ...workspace.transfer.profiles import import_profiles

    stem = re.sub(r"[\W_]+", "-", file.stem).strip("-")[:30] or "imported"
    if not name:
        name = f"{stem}-imported" if stem in METHODS else stem
    made = import_profiles(Workspace(), file, name, dataset, replace_set=replace, encoding=encoding)
    for warning in made.warnings:
        note(warning)
    if as_json:
        print_json(asdict(made) | {"users": len(made.users)})
    else:
        say(f"Imported {len(made.users):,} profiles of {made.dataset} as the set '{made.name}'.")


@profiles.command("report")
@taking(ENGINE, PROFILE)
def report_user(
    out: o.Out,
    user: o.User = None,
    method: o.Method = AUDITED,
    dataset: o.DatasetName = o.DEFAULT_DATASET,
    as_json: o.AsJson = False,
    **given: Any,
) -> None:
    """Write one user's profile and experiments as an HTML file. It makes no model call."""
    from ...reports.stored import user_report

    builder = engine_from(given)
    settings = settings_from(given)
    workspace = Workspace()
    user = o.user_of(workspace.datasets.open(dataset), user)
    html = user_report(workspace, dataset, user, method=method, engine=builder, settings=settings)
    write_file(out, html, f"the report on {user_name(user)}", as_json, {"user": user})


def _users(
    workspace: Workspace, profiler: Profiler, method: str, named: list[str], drawn: int | None
) -> list[str]:
    """Choose whose profiles to export: those named or drawn, or else all that are stored."""
    from ...runs.cohort import draw_cohort

    data = profiler.dataset
    choose("method", method, profiler.methods())
    is_imported_set = method not in METHODS and method not in latest_methods(workspace.documents)
    if is_imported_set:
        return named or sorted(workspace.profiles.members(data.fingerprint, method))[:drawn]
    if named or drawn:
        cohort = draw_cohort(data, drawn, profiler.settings.seed) if drawn else []
        return list(dict.fromkeys([*named, *cohort]))
    known = sorted({row["user"] for row in workspace.profiles.versions(data.fingerprint)})
    if stored := [user for user in known if profiler.stored_profile(user, method)]:
        return stored
    raise TraitscopeError(
        f"No profile of {data.name} is stored for this method, engine and settings. Add "
        "--users N to build some, or see what is stored with: traitscope profiles list"
    )


def _flags(settings: Json) -> str:
    known = {name: settings[name] for name in ProfileSettings.model_fields if name in settings}
    return " ".join(ProfileSettings.model_construct(**known).flags())
