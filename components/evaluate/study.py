"""One study's results: its sentence, its picture, and the tables behind them."""

import pandas as pd
import streamlit as st

from core.domain import engine_kind
from core.experiments.evaluation.published import CAVEAT, published_table
from core.experiments.evaluation.report import CAPTIONS
from core.experiments.studies.designs import STUDIES
from core.experiments.studies.figures import wrong_picks_figure
from core.experiments.studies.findings import LEAN_FLAGGED
from core.experiments.studies.report import FINDINGS_CAPTION, WRONG_PICKS_CAPTION
from core.experiments.studies.results import StudySummary
from core.experiments.studies.tables import finding_table
from core.runs.scoring.results import Score
from core.runs.scoring.tables import pair_table, score_table

from ..common.charts import show
from ..common.tables import downloads, table
from ..common.text import lead, plain, section
from .opening import study_users
from .results import Results


def study_view(results: Results[StudySummary]) -> None:
    summary, study = results.summary, STUDIES[results.summary.study]
    lead(summary.verdict.removesuffix(results.who))  # the header says who
    if not summary.available:
        return
    show(results.made(("study",), lambda: study.figure(summary)), "study")
    st.caption(plain(study.caption))
    if study.embedded and any(_is_embedded_agent(row) for row in results.rows):
        st.info(plain(study.embedded), icon=":material/info:")
    if picks := summary.wrong_picks:
        flag = f"A real lean of {LEAN_FLAGGED:.2f} or more in the paper's test is flagged."
        section("How popular are the wrong picks?", f"{WRONG_PICKS_CAPTION} {flag}")
        show(results.made(("picks",), lambda: wrong_picks_figure(picks)), "wrong-picks")
        downloads(pd.DataFrame(row.to_json() for row in picks), "wrong-picks")
    study_users(results)
    tables = st.expander("Tables and tests", key="study-tables", on_change="rerun")
    if tables.open:
        with tables:
            _tables(results)


def _is_embedded_agent(row: Score) -> bool:
    kind = engine_kind(row.engine)
    return bool(kind and not kind.prompted and row.method != "position-biased")


def _tables(results: Results[StudySummary]) -> None:
    summary = results.summary
    name, study = summary.study, STUDIES[summary.study]
    section("Scores", "Means with 95% intervals.")
    scores = (study.table or score_table)(results.rows)
    table(scores, name, caption=results.about)
    if findings := summary.findings:
        section("Tested effects", FINDINGS_CAPTION)
        table(finding_table(findings), f"{name}-effects", caption=results.about)
    if pairs := summary.pairs:
        section("Pairs of methods", CAPTIONS["pairs"])
        table(pair_table(pairs), f"{name}-pairs", caption=results.about)
    if number := study.paper_table:
        section(f"Published: the paper's Table {number}", CAVEAT)
        table(published_table(number), f"published-{number}", caption=CAVEAT)
    if results.run:
        st.code(results.run.command, language=None, wrap_lines=True)
