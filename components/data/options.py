"""What importing and downloading share: the name, what to keep, progress and messages."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import streamlit as st

from core.datasets import Dataset
from core.domain import TraitscopeError
from core.workspace import Workspace

from ..common.errors import explained
from ..common.text import plain

# The library's messages name the command line's options; here they name the page's controls.
_CONTROLS = (
    (r"--dates day-first or --dates month-first", "“Order of dates”"),
    (r"--decimal comma or --decimal point", "“Decimal mark”"),
    (r"set --columns user=none", "choose “One person” as the User"),
    (
        r"set --columns (?:'(\w+)=([^']+)'|(\w+)=(?!NAME|NUMBER)(\S+?)(?=\.(?: |$)))",
        lambda m: f"choose “{m[2] or m[4]}” as the {(m[1] or m[3]).capitalize()}",
    ),
    (r"set --order (\w+)", r"set “Order of rows” to \1"),
    (r"set --keep-all", "tick “Keep rows that are no choice”"),
    (r" \(--columns \S+\)", ""),
    (r",? or do without with --columns \S+=none", ""),
    (r"(with )?--columns( [\w=,]+[^.]*)?", lambda m: "under “Columns”" if m[1] else "“Columns”"),
    (r"--(scale|separator|encoding|sheet)", lambda m: f"“{m[1].capitalize()}”"),
    (r"--min-user-events or --min-item-events", "the minimums"),
    (r"import (it again )?with --replace", "import with “Replace” ticked"),
    (r"use `traitscope import`", "import it under “Import your own”"),
)


def for_page(message: str) -> str:
    """Reword a message so that it names the page's controls instead of command-line flags."""
    for pattern, control in _CONTROLS:
        message = re.sub(pattern, control, message)
    return message


@contextmanager
def explained_for_page() -> Iterator[None]:
    """Show any error in the block as a message, reworded by `for_page`."""
    with explained():
        try:
            yield
        except TraitscopeError as error:
            raise TraitscopeError(for_page(str(error))) from error


def open_card(name: str, message: str) -> NoReturn:
    """Switch to a dataset's card, and show `message` above it."""
    st.session_state["data-done"] = message
    # The task is not kept, since the new dataset may be unable to do it.
    kept = {key: value for key, value in st.query_params.items() if key == "engine"}
    st.query_params.from_dict(kept | {"dataset": name})
    st.rerun()


def name_and_import(
    space: Workspace, suggested: str, verb: str, work: Callable[..., Dataset], *, ready: bool = True
) -> None:
    """Ask for a name and for what to keep, and draw the button that passes them to `work`."""
    name_box, users, items, sample, seed = st.columns([2.2, 1.3, 1.3, 1.3, 0.9])
    name = name_box.text_input("Name", suggested, key=f"data-name-{suggested}").strip()
    options: dict[str, Any] = {
        "min_user_events": users.number_input("Min. events per user", 1),
        "min_item_events": items.number_input("Min. events per item", 1),
        "sample_users": sample.number_input("Sample of users", 1, value=None, placeholder="All"),
        "seed": seed.number_input("Seed", 0, help="The same seed draws the same sample."),
    }
    replace = False
    if name in space.datasets.names():
        label = f"Replace the existing '{name}'. Runs already made keep the data they used."
        replace = st.checkbox(plain(label), key=f"data-replace-{name}")
    if not st.button(verb, type="primary", disabled=space.demo or not ready):
        return
    bar = st.empty()

    def on_progress(share: float, words: str) -> None:
        bar.progress(share, plain(words))

    with explained_for_page():
        try:
            dataset = work(name=name, replace=replace, on_progress=on_progress, **options)
        except TraitscopeError:
            bar.empty()
            raise
        open_card(dataset.name, f"Imported '{dataset.name}': {dataset.size_text}.")
