"""Downloading one or several evaluations as a LaTeX table for a paper."""

import streamlit as st

from core.reports.paper import paper_table
from core.workspace import Run

from ..common.errors import explained
from ..shell.choices import workspace


def paper_download(run: Run, metrics: list[str]) -> None:
    runs = workspace().runs
    finished = (one for one in runs.list("evaluate") if one.status == "finished")
    others = {o.id: f"{o.dataset_name} · {o.title} · {o.id}" for o in finished if o.id != run.id}
    with st.expander("One table for a paper", icon=":material/article:"), explained():
        beside = st.multiselect(
            "Runs beside this one", list(others), format_func=others.__getitem__
        )
        chosen = st.multiselect("Metrics", metrics, metrics[:3])
        with st.container(horizontal=True, vertical_alignment="bottom"):
            caption = st.text_input("Caption", "Results.")
            label = st.text_input("Label", "tab:results", width=180)
            text = paper_table(list(map(runs.get, [run.id, *beside])), chosen, caption, label)
            st.download_button("Download LaTeX", text, "results.tex", on_click="ignore")
