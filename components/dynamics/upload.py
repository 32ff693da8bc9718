"""Scoring a ratings file that was made elsewhere."""

from pathlib import Path, PurePath

import streamlit as st

from core.domain import Forbidden, Unavailable
from core.experiments.psydybench.rating_files import check_ratings, summarise_file
from core.experiments.psydybench.scoring.scorecard import SCORINGS
from core.workspace.storage.uploads import RatingsUpload, Uploads

from ..common.errors import explained
from ..shell import address
from ..shell.choices import workspace
from .results import UPLOAD, ShownDynamics, switch_to

_TABLES = {
    "Ratings": "persona_id, day, and a column for each state, such as work_engagement.",
    "Population (optional)": "persona_id and the Big Five. Trait effects need it.",
    "Indicators (optional)": "persona_id, day and the daily indicators. Daily effects need it.",
}


def uploaded() -> ShownDynamics | None:
    """The file that the address names, under the address's scoring."""
    key = st.query_params.get("file")
    if key is None and st.query_params.get("result") != UPLOAD:
        return None
    scoring = address.read("scoring", SCORINGS)
    try:
        workspace().forbid_in_demo("Opening an uploaded file")
        return _stored(workspace().home, key or "", scoring)
    except (Forbidden, Unavailable) as error:
        address.reject(error, "file", "")
        if st.query_params.get("result") == UPLOAD:
            del st.query_params["result"]
        return None


@st.cache_resource(max_entries=4, show_spinner="Scoring")
def _stored(home: Path, key: str, scoring: str) -> ShownDynamics:
    return _scored(Uploads(home).get(key), scoring)


@st.cache_resource(max_entries=1, show_spinner=False)
def _scored(upload: RatingsUpload, scoring: str) -> ShownDynamics:
    summary = summarise_file(
        upload.ratings, upload.population, upload.indicators, scoring=scoring, name=upload.name
    )
    result = ShownDynamics(UPLOAD, summary)
    result.ratings = {summary.raters[0].name: check_ratings(upload.ratings, [])}
    return result


def upload_form() -> None:
    if workspace().demo:
        return
    panel = st.expander("Score ratings made elsewhere", key="dynamics-file", on_change="rerun")
    if not panel.open:
        return
    with panel, explained():
        given = [
            column.file_uploader(label, help=about)
            for column, (label, about) in zip(st.columns(3), _TABLES.items(), strict=True)
        ]
        st.caption("The files are kept in the workspace's cache, so the result's link opens again.")
        if st.button("Score", type="primary", disabled=not given[0]) and given[0]:
            others = [file.getvalue() if file else None for file in given[1:]]
            upload = RatingsUpload(PurePath(given[0].name).stem, given[0].getvalue(), *others)
            with st.spinner("Scoring"):
                _scored(upload, "corrected")  # a file that cannot be scored is not kept
            switch_to("dynamics", UPLOAD, file=Uploads(workspace().home).keep(upload))
