"""What importing and downloading share: the name, what to keep, progress and messages."""

from collections.abc import Callable
from typing import Any, NoReturn

import streamlit as st

from core.datasets import Dataset
from core.domain import TraitscopeError
from core.workspace import Workspace

from ..common.errors import explained
from ..common.text import plain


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

    with explained():
        try:
            dataset = work(name=name, replace=replace, on_progress=on_progress, **options)
        except TraitscopeError:
            bar.empty()
            raise
        open_card(dataset.name, f"Imported '{dataset.name}': {dataset.size_text}.")
