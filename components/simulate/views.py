"""A test's verdict, and the numbers behind it."""

from functools import partial

import streamlit as st

from core.domain.wording import count
from core.experiments.simulation.figures import (
    gaps_figure,
    rounds_figure,
    scores_figure,
    segments_figure,
)
from core.experiments.simulation.report import CAPTIONS, segments_caption
from core.experiments.simulation.segments import FEWEST_USERS
from core.experiments.simulation.summary import SESSION_METRICS
from core.experiments.simulation.tables import (
    AGREEMENTS,
    gap_table,
    metric_name,
    ordered_gaps,
    score_table,
    segment_table,
)
from core.experiments.simulation.verdict import headline, record

from ..common.charts import show
from ..common.tables import downloads, table
from ..common.text import lead, plain, rows_html, section, tag
from ..shell import address
from .shown import Shown

_PAIRS_DRAWN = 15


def verdict_view(shown: Shown) -> None:
    summary = shown.summary
    lead(f"{headline(summary)} {record(summary)}")
    gaps = ordered_gaps(summary.reality)
    figure = st.container()
    if len(gaps) > _PAIRS_DRAWN and not st.toggle(f"Draw all {len(gaps)} pairs"):
        gaps = gaps[:_PAIRS_DRAWN]

    def open_replay() -> None:
        for point in st.session_state["gaps"].selection.points:
            if pair := point.get("customdata"):
                st.query_params.update({"view": "replay", "arm": pair[0], "other": pair[1]})

    with figure:
        show(gaps_figure(summary, gaps), "gaps", on_select=open_replay, selection_mode="points")
    st.caption(plain(f"{CAPTIONS['gaps']} Click a dot to replay that pair. {summary.caveat}"))
    met = {gap.verdict for gap in gaps}
    key = (
        f"**{name.capitalize()}**: {about}." for name, about in AGREEMENTS.items() if name in met
    )
    st.caption(" ".join(key))
    section("Every pair", CAPTIONS["pairs"])
    table(gap_table(summary), "gaps", caption=shown.about)


def metrics_view(shown: Shown) -> None:
    summary = shown.summary
    scores = [*summary.results, *summary.real]
    show(scores_figure(summary, scores, ("satisfaction", "real", "pages")), "main-metrics")
    show(scores_figure(summary, scores, ("picks", "pick_rate", "popularity", "coverage")), "others")
    st.caption(plain(f"{CAPTIONS['scores']} {summary.caveat}"))
    with st.expander("As a table"):
        table(score_table(summary, scores), "metrics", caption=shown.about)


def rounds_view(shown: Shown) -> None:
    summary = shown.summary
    if not summary.rounds:
        lead("This test had one round. Start one with more, to see whether agents tire of an arm.")
        return
    metric = _metric_switch(shown, list(SESSION_METRICS))
    show(rounds_figure(summary, metric), "rounds")
    st.caption(plain(f"{CAPTIONS['rounds']} Bars are 95% intervals. Only agents have rounds."))
    rows = [score for score in summary.rounds if score.metric == metric]
    table(score_table(summary, rows), "rounds", caption=shown.about)


def segments_view(shown: Shown) -> None:
    summary = shown.summary
    if not summary.by_segment:
        lead(f"Segments take a finished test, with profiles of {FEWEST_USERS} or more users.")
        return
    metric = _metric_switch(shown, ["satisfaction", "real", *list(SESSION_METRICS)[1:]])
    show(segments_figure(summary, metric), "segments")
    st.caption(plain(segments_caption(summary)))
    verdicts = segment_table(summary)
    rows = verdicts.itertuples(index=False)
    st.html(rows_html((f"{name}: {words}", tag(count(n, "user"))) for name, n, words in rows))
    downloads(verdicts, "segments", shown.about)


def _metric_switch(shown: Shown, metrics: list[str]) -> str:
    if "real" not in metrics and st.query_params.get("measure") == "real":
        del st.query_params["measure"]
    return address.view_switch("measure", metrics, partial(metric_name, shown.summary))
