"""Downloading one or several evaluations as a LaTeX table for a paper."""

import streamlit as st

from core.experiments.evaluation.one_test import EvaluationResults, metrics_of
from core.reports.paper import paper_table

from ..common.errors import explained


def paper_download(results: EvaluationResults) -> None:
    """Draw a panel that puts a stored run, and any others beside it, into one table."""
    run = results.run
    if run is None:
        return
    runs = results.workspace.runs
    others = {
        other.id: f"{other.dataset_name} · {other.title} · {other.id}"
        for other in runs.list("evaluate")
        if other.status == "finished" and other.id != run.id
    }
    metrics = metrics_of(results.summary.results)
    with st.expander("One table for a paper", icon=":material/article:"), explained():
        # A form, because a download that is clicked at once would miss what was just typed.
        with st.form("paper-table", border=False):
            beside = st.multiselect(
                "Runs beside this one", list(others), format_func=others.__getitem__
            )
            chosen = st.multiselect("Metrics", metrics, metrics[:3])
            with st.container(horizontal=True, vertical_alignment="bottom"):
                caption = st.text_input("Caption", "Results.")
                label = st.text_input("Label", "tab:results", width=180)
                submitted = st.form_submit_button("Make the table")
        if submitted:
            text = paper_table([run, *map(runs.get, beside)], chosen, caption, label)
            st.code(text, language="latex", height=200)
            st.download_button("Download LaTeX", text, "results.tex", on_click="ignore")
