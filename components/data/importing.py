"""Importing a log: choose files, check how they were understood, correct that, import."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from core.datasets import ImportOptions, Source, Upload
from core.datasets.formats.table import SourceTable
from core.datasets.importing.importer import open_sources
from core.datasets.importing.preview import Preview, preview
from core.datasets.values.scales import scale_words
from core.domain import TraitscopeError
from core.domain.remedies import advice_in
from core.domain.wording import count
from core.workspace import Workspace

from ..common.errors import explained
from ..common.remedies import for_page
from ..common.text import lead, plain, rows_html, section, tag
from .mapping import KEY, column_pickers, import_options, reading_controls
from .options import name_and_import
from .splitting import split_picker

_FORMATS = (
    ("Any table with a column for the user and one for the item", "CSV TSV JSONL Parquet Excel"),
    ("Events plus a table of items, or several parts of one log", "files folder zip gz"),
    ("Lists of items in cells, a line for each user, or a users × items matrix", "MIND LightGCN"),
    ("Your own history, to profile yourself", "Letterboxd IMDb Goodreads Netflix"),
    ("MovieLens", "100K 1M 10M latest"),
    ("Amazon Reviews, with their product files", "2023 2018 2014"),
    ("RecBole atomic files", ".inter .item"),
)


def import_view(space: Workspace) -> None:
    """Draw the import form: the files, a preview, corrections and the Import button."""
    if space.demo:
        st.info("Importing is switched off in demo mode.", icon=":material/lock:")
        _formats()
        return
    sources, token = _sources()
    if not sources:
        _formats()
        return
    # Corrections belong to one choice of files.
    if st.session_state.get("data-token") != token:
        for key in [key for key in st.session_state if str(key).startswith(f"{KEY}-")]:
            del st.session_state[key]
        st.session_state["data-token"] = token
    options: dict[str, Any] = import_options()
    try:
        settings = ImportOptions(**options)
        tables = _tables(sources, token, settings)
        seen = preview(tables, settings)
    except TraitscopeError as error:
        st.error(plain(for_page(advice_in(error))), icon=":material/error:")
        reading_controls(None)
        return
    _show(seen)
    unused = f" Not used: {seen.unused}." if seen.unused else ""
    section("Columns", f"Guessed from names and values. Demographics are never imported.{unused}")
    column_pickers(seen.plan)
    reading_controls(seen.scale)
    if not seen.problem:
        options["split"] = _split(tables, token, settings)
    section("Import")
    with explained():
        work = partial(space.datasets.add, *sources, **options)
        name_and_import(space, _suggested_name(sources[0]), "Import", work, ready=not seen.problem)


def _split(tables: list[SourceTable], token: object, settings: ImportOptions) -> str:
    """Ask for the split. A fault further down the file, or in the log's own split, shows here."""
    try:
        return split_picker(tables, token, settings)
    except TraitscopeError as error:
        st.warning(plain(for_page(advice_in(error))), icon=":material/help:")
        return "user"


def _sources() -> tuple[list[Source], tuple[object, ...]]:
    """Draw the file pickers. Return the sources, and a token that changes whenever they do."""
    upload, typed = st.columns([3, 2], gap="medium")
    files = upload.file_uploader(
        "Your events, and your items if you have them", accept_multiple_files=True
    )
    path = typed.text_input(
        "Or a file or folder on this computer",
        placeholder="~/data/reviews",
        help="Quicker for large files, and not limited in size.",
    ).strip(" \"'")
    sources: list[Source] = [Upload(file.name, file.getvalue()) for file in files or []]
    token: tuple[object, ...] = tuple(file.file_id for file in files or [])
    if path:
        try:
            changed = Path(path).expanduser().stat().st_mtime_ns
        except (OSError, ValueError, RuntimeError):
            changed = 0
        return [*sources, path], (*token, path, changed)
    return sources, token


def _tables(sources: list[Source], token: object, settings: ImportOptions) -> list[SourceTable]:
    """Open the sources as tables, cached until the files or the way of reading them change."""
    kept: dict[str, Any] = st.session_state.setdefault("data-tables", {})
    key = (token, settings.hints(()))
    if kept.get("key") != key:
        with st.spinner("Looking at the files"):
            kept.update(tables=open_sources(sources, settings), key=key)
    tables: list[SourceTable] = kept["tables"]
    return tables


def _show(seen: Preview) -> None:
    if seen.problem:
        st.warning(plain(for_page(seen.problem)), icon=":material/help:")
        st.dataframe(seen.raw, hide_index=True)
        return
    lead(_sentence(seen))
    for kind, frame in (("events", seen.events), ("items", seen.items)):
        if not frame.empty:
            st.caption(f"The first {kind}, as they will be stored")
            st.dataframe(frame, hide_index=True, placeholder="–", row_height=28)
    if seen.warnings:
        label = f"{count(len(seen.warnings), 'thing')} to know, from the first rows"
        with st.expander(
            label, expanded=bool(seen.plan.remarks) or seen.unchosen, icon=":material/info:"
        ):
            st.html(rows_html((for_page(advice), "") for advice in seen.warnings))


def _sentence(seen: Preview) -> str:
    plan = seen.plan
    text = "" if plan.format == "Table" else f"Recognised as {plan.format}. "
    more = f" and {len(plan.events) - 1} more" if len(plan.events) > 1 else ""
    text += f"Events come from {plan.events[0].table.name}{more}"
    text += f", items from {plan.items[0].table.name}. " if plan.items else ". "
    if seen.scale:
        text += f"Ratings seem to run from {scale_words(seen.scale)}."
    elif "amount" in seen.events:
        text += f"The feedback is {plan.unit}."
    elif "kind" in seen.events:
        text += "The feedback is the kind of event."
    else:
        text += "No ratings were found, so the rating task will be unavailable."
    order = "each user's events are shuffled" if seen.shuffled else "file order is used"
    return text if "time" in seen.events else f"{text} With no times, {order}."


def _formats() -> None:
    section("What you can bring", "Ratings, times, reviews and item details are all optional.")
    rows = ((text, "".join(map(tag, kinds.split()))) for text, kinds in _FORMATS)
    st.html(rows_html(rows))


def _suggested_name(source: Source) -> str:
    name = source.name if isinstance(source, Upload) else Path(str(source)).name
    return re.sub(r"\W+", "-", name.partition(".")[0]).strip("-").lower()[:60] or "my-data"
