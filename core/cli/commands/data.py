"""`traitscope import`, `download` and `datasets`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ...datasets import Dataset
from ...datasets.exporting import export_split
from ...datasets.importing.mapping.event_roles import ROLES
from ...datasets.sources.downloads import DOWNLOADS
from ...datasets.values.scales import scale_words
from ...domain import Json, Levels, TraitscopeError
from ...domain.wording import listed
from ...tasks import qualifying
from ...tasks.settings import shortfalls
from ...workspace import Workspace
from .. import options as o
from ..options import taking
from ..output import print_json, print_outcome, print_table, say
from ..progress import dataset_progress
from ..reading import GROUP, reading_options, reading_values

datasets = typer.Typer(
    help="List, show, export, rename, describe and delete datasets.", no_args_is_help=True
)


def _reading(flag: str, words: str) -> typer.models.OptionInfo:
    return Option(flag, help=words, show_default=False, rich_help_panel=GROUP)


def _keeping(flag: str, words: str) -> typer.models.OptionInfo:
    return Option(flag, min=1, help=words, rich_help_panel="What to keep")


Name = Annotated[str, Argument(metavar="NAME", help="A name from `traitscope datasets list`.")]
Replace = Annotated[
    bool, Option("--replace", help="Take over an existing name. Old runs keep their data.")
]
Description = Annotated[
    str, Option("--description", help="What consolidation is told.", show_default=False)
]
MinUser = Annotated[int, _keeping("--min-user-events", "Drop users with fewer events.")]
MinItem = Annotated[int, _keeping("--min-item-events", "Drop items with fewer events.")]
Sample = Annotated[int | None, _keeping("--sample-users", "Keep this many users, drawn by --seed.")]


@taking(reading_options(", ".join(ROLES)))
def import_(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Files, folders, .zip or .gz.")],
    name: Annotated[str, Option("--name", help="What to call the dataset.")],
    scale: Annotated[str, _reading("--scale", "LOW:HIGH or LOW:HIGH:STEP.")] = "",
    dates: Annotated[str, _reading("--dates", "day-first or month-first.")] = "",
    order: Annotated[str, _reading("--order", "Of a log without times: file or shuffled.")] = "",
    split: Annotated[
        str,
        Option(
            "--split",
            help="What to hold out: user (each one's latest 20%), a date such as 2024-01-31, a "
            "column that says train or test, or none.",
            show_default="the log's own split, or else user",
        ),
    ] = "",
    keep_all: Annotated[
        bool,
        Option(
            "--keep-all",
            help="Keep the rows that are no choice, such as returns and to-read shelves.",
            rich_help_panel="What to keep",
        ),
    ] = False,
    min_user_events: MinUser = 1,
    min_item_events: MinItem = 1,
    sample_users: Sample = None,
    seed: o.Seed = 0,
    description: Description = "",
    replace: Replace = False,
    as_json: o.AsJson = False,
    **reading: Any,
) -> None:
    """Import an interaction log. Its format and columns are recognised."""
    with dataset_progress() as on_progress:
        dataset = Workspace().datasets.add(
            *paths,
            name=name,
            replace=replace,
            on_progress=on_progress,
            scale=scale,
            dates=dates,
            order=order,
            split=split,
            keep_all=keep_all,
            min_user_events=min_user_events,
            min_item_events=min_item_events,
            sample_users=sample_users,
            seed=seed,
            description=description,
            **reading_values(reading),
        )
    _print(dataset, as_json)


def download(
    source: Annotated[str, Argument(metavar="NAME", help=f"{', '.join(DOWNLOADS)}.")],
    name: Annotated[str, Option("--name", help="What to call it.", show_default="NAME")] = "",
    mirror: Annotated[
        str, Option("--mirror", help="The address of a folder with the same files.")
    ] = "",
    min_user_events: MinUser = 1,
    min_item_events: MinItem = 1,
    sample_users: Sample = None,
    seed: o.Seed = 0,
    replace: Replace = False,
    as_json: o.AsJson = False,
) -> None:
    """Download a public dataset and import it. An interrupted download resumes."""
    with dataset_progress() as on_progress:
        dataset = Workspace().datasets.download(
            source,
            name=name,
            mirror=mirror,
            replace=replace,
            on_progress=on_progress,
            min_user_events=min_user_events,
            min_item_events=min_item_events,
            sample_users=sample_users,
            seed=seed,
        )
    offer = DOWNLOADS[source]
    _print(dataset, as_json, verification=offer.verification, terms=offer.terms)


@datasets.command("list")
def list_datasets(as_json: o.AsJson = False) -> None:
    """List the built-in and imported datasets."""
    store = Workspace().datasets
    rows = []
    for name in store.names():
        try:
            rows.append(_counts(store.open(name)))
        except TraitscopeError as error:
            unknown = dict.fromkeys(("users", "items", "interactions"))
            rows.append({"name": name, **unknown, "source": str(error)})
    if as_json:
        print_json({"datasets": rows})
    else:
        print_table([column.capitalize() for column in rows[0]], (list(r.values()) for r in rows))


@datasets.command()
def show(name: Name, as_json: o.AsJson = False) -> None:
    """Show a dataset's counts, fields and import report."""
    _print(Workspace().datasets.open(name), as_json)


@datasets.command()
def export(
    name: Name,
    out: Annotated[Path, Option("--out", metavar="FOLDER", help="Where to write the files.")],
    as_json: o.AsJson = False,
) -> None:
    """Write train.csv, held_out.csv and items.csv, to fit your own recommender on the first."""
    dataset = Workspace().datasets.open(name)
    files = list(map(str, export_split(dataset, out)))
    said = f"Wrote {listed(files)}, with {dataset.split.text}."
    print_outcome(as_json, {"name": name, "split": asdict(dataset.split), "files": files}, said)


@datasets.command()
def rename(name: Name, new_name: str, as_json: o.AsJson = False) -> None:
    """Rename a dataset. Its runs and profiles stay with it; runs list the name they began with."""
    dataset = Workspace().datasets.rename(name, new_name)
    print_outcome(as_json, _counts(dataset), f"Renamed '{name}' to '{new_name}'.")


@datasets.command()
def describe(name: Name, text: str, as_json: o.AsJson = False) -> None:
    """Set the description that consolidation reads. Old runs keep the one they used."""
    description = Workspace().datasets.describe(name, text).description
    print_outcome(as_json, {"name": name, "description": description}, description)


@datasets.command()
def delete(
    name: Name,
    yes: Annotated[bool, Option("--yes", help="Delete it even if runs depend on it.")] = False,
    as_json: o.AsJson = False,
) -> None:
    """Delete an imported dataset. Its profiles and model calls are erased once it has no runs."""
    store = Workspace().datasets
    runs = [run.id for run in store.dependent_runs(name)]
    store.delete(name, force=yes)
    if as_json:
        print_json({"deleted": name})
        return
    say(f"Deleted '{name}'.")
    if runs:
        say(f"To erase its users' ids, profiles and prompts, delete its runs: {', '.join(runs)}.")


def _counts(dataset: Dataset) -> Json:
    return {
        "name": dataset.name,
        "users": dataset.n_users,
        "items": dataset.n_items,
        "interactions": dataset.n_events,
        "source": dataset.source,
    }


def _print(dataset: Dataset, as_json: bool, **extra: str) -> None:
    warnings = [*dataset.report.warnings, *shortfalls(dataset)]
    if as_json:
        facts = {
            "fingerprint": dataset.fingerprint,
            "description": dataset.description,
            "fields": dataset.fields,
            "scale": asdict(dataset.scale) if dataset.scale else None,
            "has_times": dataset.has_times,
            "split": asdict(dataset.split),
            "columns": dataset.report.columns,
            "unused_columns": dataset.report.unused,
            "rows": dataset.report.rows,
            "qualifying": qualifying(dataset),
            "warnings": warnings,
            "changes": dataset.report.to_json()["changes"],
        }
        print_json(_counts(dataset) | facts | extra)
        return
    say(f"{dataset.name}: {dataset.size_text}")
    feedback = "Feedback" if isinstance(dataset.scale, Levels) else "Ratings"
    qualified = ""
    if not dataset.one_person:
        qualified = ", ".join(f"{task} {users:,}" for task, users in qualifying(dataset).items())
    lines = {
        "Source": dataset.source,
        "Columns": ", ".join(f"{role}={name}" for role, name in dataset.report.columns.items()),
        "Columns not used": dataset.report.unused_text,
        "Rows": dataset.report.balance,
        feedback: scale_words(dataset.scale) if dataset.scale else "none",
        "Split": dataset.split.text,
        "Users who qualify": qualified,
        "Description": dataset.description,
    }
    lines |= {label.capitalize(): text for label, text in extra.items()}
    for label, text in lines.items():
        if text:
            say(f"{label}: {text}")
    for warning in warnings:
        say(f"- {warning}")
