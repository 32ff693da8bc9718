"""Scoring a ratings file that was made elsewhere."""

from functools import partial
from pathlib import Path, PurePath

import streamlit as st

from core.domain import Forbidden, Unavailable
from core.experiments.psydybench.shown import FileResults, file_results
from core.workspace import Workspace
from core.workspace.storage.uploads import RatingsUpload, Uploads

from ..common.errors import explained
from ..runs.view import Unstored
from ..shell import address

UPLOAD = "upload"
_TABLES = {
    "Ratings": "persona_id, day, and a column for each state, such as work_engagement.",
    "Population (optional)": "persona_id and the Big Five. Trait effects need it.",
    "Indicators (optional)": "persona_id, day and the daily indicators. Daily effects need it.",
}


def uploaded(space: Workspace) -> FileResults | None:
    """Score the kept file that the address names, if it names one."""
    key = st.query_params.get("file")
    is_open = st.query_params.get("result") == UPLOAD
    if key is None and not is_open:
        return None
    try:
        space.forbid_in_demo("Opening an uploaded file")
        return _kept(space, space.home, key or "")
    except (Forbidden, Unavailable) as error:
        address.reject(error, "file", "")
        if is_open:
            del st.query_params["result"]
        return None


def earlier_uploads(space: Workspace) -> dict[str, Unstored]:
    """List the kept files for the picker of results, except the one that the address names."""
    names = {} if space.demo else Uploads(space.home).names()
    return {
        f"{UPLOAD}-{key}": Unstored(
            f"Uploaded file: {name}", partial(_kept, space, space.home, key)
        )
        for key, name in names.items()
        if key != st.query_params.get("file")
    }


def upload_button(space: Workspace) -> str | None:
    """Draw the button that takes files. Return their key in the rerun that scores them."""
    if space.demo:
        return None
    # The key changes when a file has been scored, which closes the panel.
    scored = st.session_state.get("files-scored", 0)
    panel = st.popover(
        "Score a file", icon=":material/upload:", key=f"score-file-{scored}", on_change="rerun"
    )
    if not panel.open:
        return None
    with panel, st.container(width=520), explained():
        ratings, *others = [st.file_uploader(name, help=about) for name, about in _TABLES.items()]
        st.caption("The files are kept in the workspace's cache, so the result's link opens again.")
        if st.button("Score", type="primary", disabled=not ratings) and ratings:
            optional = [file.getvalue() if file else None for file in others]
            upload = RatingsUpload(PurePath(ratings.name).stem, ratings.getvalue(), *optional)
            with st.spinner("Scoring"):
                _scored(space, space.home, upload)  # a file that cannot be scored is not kept
            st.session_state["files-scored"] = scored + 1
            return Uploads(space.home).keep(upload)
    return None


@st.cache_resource(max_entries=4, show_spinner="Scoring")
def _kept(_space: Workspace, home: Path, key: str) -> FileResults:
    return _scored(_space, home, Uploads(home).get(key))


@st.cache_resource(max_entries=1, show_spinner=False)
def _scored(_space: Workspace, home: Path, upload: RatingsUpload) -> FileResults:
    tables = (upload.ratings, upload.population, upload.indicators)
    return file_results(_space, *tables, name=upload.name)
