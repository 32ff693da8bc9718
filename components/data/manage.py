"""Editing a dataset's description, renaming it and deleting it."""

import streamlit as st

from core.datasets import BUILT_IN, Dataset
from core.workspace import Workspace
from core.workspace.storage.datasets import deletion_warning

from ..common.errors import explained
from ..common.text import paragraph, plain, section
from ..shell.choices import DEFAULT_DATASET
from .options import open_card


def manage(space: Workspace, dataset: Dataset) -> None:
    """Draw a dataset's description, and the buttons that edit, rename and delete it."""
    section("Description", "Consolidation reads this, to word traits in the dataset's terms.")
    paragraph(dataset.description)
    if not space.datasets.is_current(dataset):
        st.caption("This is the data as an earlier run saw it, so it can't be changed.")
        return
    fixed = dataset.name in BUILT_IN
    actions = (
        ("Edit description", "edit", _describe, space.demo),
        ("Rename", "label", _rename, space.demo or fixed),
        ("Delete", "delete", _delete, space.demo or fixed),
    )
    why = "Switched off in demo mode." if space.demo else "A built-in dataset stays as it is."
    with st.container(horizontal=True):
        for label, icon, dialog, off in actions:
            if st.button(label, icon=f":material/{icon}:", disabled=off, help=why if off else None):
                dialog(space, dataset)


@st.dialog("Edit the description", width="medium")
def _describe(space: Workspace, dataset: Dataset) -> None:
    with st.form("describe", border=False):
        text = st.text_area("What are the items, and who chose them?", dataset.description, 160)
        st.caption("New profiles use the new text. Runs already made keep the one they used.")
        saved = st.form_submit_button("Save", type="primary")
    if saved:
        with explained():
            space.datasets.describe(dataset.name, text)
            open_card(dataset.name, "Saved the description.")


@st.dialog("Rename the dataset")
def _rename(space: Workspace, dataset: Dataset) -> None:
    with st.form("rename", border=False):
        name = st.text_input("New name", dataset.name).strip()
        st.caption("Its runs and profiles stay with it. Runs list the name they began with.")
        saved = st.form_submit_button("Save", type="primary")
    if saved:
        with explained():
            space.datasets.rename(dataset.name, name)
            open_card(name, f"Renamed '{dataset.name}' to '{name}'.")


@st.dialog("Delete the dataset?")
def _delete(space: Workspace, dataset: Dataset) -> None:
    paragraph(
        f"'{dataset.name}' will be removed from the workspace, with its profiles, trait reviews "
        "and stored model calls. Your own files are not touched."
    )
    runs = space.datasets.dependent_runs(dataset.name)
    if runs:
        st.warning(plain(deletion_warning(dataset.name, len(runs))), icon=":material/warning:")
    if st.button("Delete anyway" if runs else "Delete it", type="primary"):
        with explained():
            space.datasets.delete(dataset.name, force=bool(runs))
            open_card(DEFAULT_DATASET, f"Deleted '{dataset.name}'.")
