"""Scoring a ratings file that was made elsewhere."""

from pathlib import PurePath

import streamlit as st

from core.experiments.psydybench.rating_files import check_ratings, summarise_file

from ..common.errors import explained
from ..shell.choices import workspace
from .results import UPLOAD, ShownDynamics, switch_to

Files = tuple[bytes, bytes | None, bytes | None]

_HELD = "dynamics-upload"
_TABLES = {
    "Ratings": "persona_id, day, and a column for each state, such as work_engagement.",
    "Population (optional)": "persona_id and the Big Five. Trait effects need it.",
    "Indicators (optional)": "persona_id, day and the daily indicators. Daily effects need it.",
}


def upload_name() -> str | None:
    held = st.session_state.get(_HELD)
    return str(held[0]) if held else None


def uploaded(scoring: str) -> ShownDynamics:
    name, files = st.session_state[_HELD]
    return _scored(name, files, scoring)


@st.cache_resource(max_entries=4, show_spinner="Scoring")
def _scored(name: str, files: Files, scoring: str) -> ShownDynamics:
    result = ShownDynamics(UPLOAD, summarise_file(*files, scoring=scoring, name=name))
    result.ratings = {name: check_ratings(files[0], [])}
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
        st.caption("The scores last as long as this tab. Nothing is stored.")
        if st.button("Score", type="primary", disabled=not given[0]) and given[0]:
            others = [file.getvalue() if file else None for file in given[1:]]
            held = PurePath(given[0].name).stem, (given[0].getvalue(), others[0], others[1])
            _scored(*held, "corrected")
            st.session_state[_HELD] = held
            switch_to("dynamics", UPLOAD)
