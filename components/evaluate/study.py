"""One study's results: its sentence, its picture, and the tables behind them."""

import pandas as pd
import streamlit as st

from core.domain import Json
from core.experiments.evaluation.published import CAVEAT, published_table
from core.experiments.evaluation.report import READINGS
from core.experiments.evaluation.tables import finding_table, pair_table, priors_table, score_table
from core.experiments.studies.designs import STUDIES
from core.experiments.studies.figures import study_figure, wrong_picks_figure
from core.experiments.studies.findings import LEAN_FLAGGED

from ..common.charts import show
from ..common.tables import downloads, table
from ..common.text import lead, plain, section
from .results import Results

_PAPER_TABLES = {"backbones": 4, "priors": 5}


def study_view(name: str, results: Results) -> None:
    summary, study = results.summary, STUDIES[name]
    lead(summary["verdict"])
    show(results.made(("study",), lambda: study_figure(summary)), "study")
    st.caption(plain(study.reading))
    if study.embedded and any(_is_embedded_agent(row) for row in results.rows):
        st.info(plain(study.embedded), icon=":material/info:")
    if picks := summary.get("wrong_picks"):
        flag = f"A real lean of {100 * LEAN_FLAGGED:.0f} percentiles under uniform is flagged."
        section("How popular are the wrong picks?", f"{READINGS['wrong picks']} {flag}")
        show(results.made(("picks",), lambda: wrong_picks_figure(picks)), "wrong-picks")
        downloads(pd.DataFrame(picks), "wrong-picks")
    tables = st.expander("Tables and tests", key="study-tables", on_change="rerun")
    if tables.open:
        with tables:
            _tables(name, results)


def _is_embedded_agent(row: Json) -> bool:
    return bool(row["engine"].startswith("embedded") and row["method"] != "position-biased")


def _tables(name: str, results: Results) -> None:
    summary = results.summary
    section("Scores", "Means with 95% intervals.")
    scores = (priors_table if name == "priors" else score_table)(results.rows)
    table(scores, name, caption=results.context)
    if findings := summary.get("findings"):
        section("Tested effects", READINGS["findings"])
        table(finding_table(findings), f"{name}-effects", caption=results.context)
    if pairs := summary.get("pairs"):
        section("Pairs of methods", READINGS["pairs"])
        table(pair_table(pairs), f"{name}-pairs", caption=results.context)
    if number := _PAPER_TABLES.get(name):
        section(f"Published: the paper's Table {number}", CAVEAT)
        table(published_table(number), f"published-{number}", caption=CAVEAT)
    if results.run:
        st.code(results.run.command, language=None, wrap_lines=True)
