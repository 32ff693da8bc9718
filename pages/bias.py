"""Does it survive position, popularity, short histories? The paper's studies, one at a time."""

import streamlit as st

from components.evaluate.opening import score_clicks
from components.evaluate.starting import study_view
from components.runs.view import open_run, show_results
from components.shell import address, choices
from components.shell.router import route
from core.experiments.studies.designs import STUDIES


def render() -> None:
    """Draw the page, which starts on the study of the run being browsed."""
    chosen = choices.current()
    browsed = chosen.run.spec.get("study") if chosen.run else None
    name = address.read("study", list(STUDIES), browsed if browsed in STUDIES else None)
    st.segmented_control(
        "Study",
        list(STUDIES),
        format_func=lambda study: STUDIES[study].title,
        required=True,
        label_visibility="collapsed",
        **address.bound("study", name, clears=("run", "view")),
    )
    if results := open_run(chosen, study_view(chosen, name)):
        show_results(results, score_clicks(results))


if __name__ == "__main__":
    route()
