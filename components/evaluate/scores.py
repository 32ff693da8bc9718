"""The evaluate page's views of a summary: scores, gaps, ratings and tables."""

import pandas as pd
import streamlit as st

from core.experiments.evaluation.figures import gaps_figure, label, scores_figure
from core.experiments.evaluation.published import CAVEAT, DATASETS, published, published_table
from core.experiments.evaluation.rating_figures import (
    confusion_figure,
    distribution_figure,
    error_figure,
    shown_ratings,
)
from core.experiments.evaluation.report import CAPTIONS
from core.experiments.evaluation.results import PairedTest, Score
from core.experiments.evaluation.tables import PAPER_TABLES, pair_table, paper_tables, rating_table
from core.experiments.evaluation.verdict import (
    headline_metric,
    ranked,
    several_engines,
    users_text,
    verdict,
)
from core.profiles import METHODS
from core.recommenders.references import REFERENCES

from ..common.charts import show
from ..common.glossary import method_key, terms
from ..common.tables import downloads, table
from ..common.text import lead, plain, section
from ..shell import address
from .results import EvaluationResults, metric_picker, read_metric

_OFF, _EVERY = "off", "every task"
_GROUPS = {title.partition(": ")[2]: metrics for title, metrics in PAPER_TABLES.items()}


def scores_view(results: EvaluationResults) -> None:
    groups = {name: [m for m in ms if m in results.metrics] for name, ms in _GROUPS.items()}
    groups = {name: metrics for name, metrics in groups.items() if metrics}
    if len(groups) > 1:
        groups = {_EVERY: [_headline(results, ms) for ms in groups.values()]} | groups
    group = address.read("metrics", list(groups), elsewhere=[_EVERY, *_GROUPS])
    metrics, source = groups[group], address.read("published", (_OFF, *DATASETS))
    lead(verdict(results.summary, _headline(results, metrics)))
    paper = None if source == _OFF else published(1, 2, 3, dataset=source)
    ndcg = results.summary.ndcg
    figure = results.made(
        ("scores", group, source), lambda: scores_figure(results.rows, metrics, ndcg, paper)
    )
    show(figure, "scores")
    st.caption(plain(CAPTIONS["scores"] + ("" if paper is None else f" {CAVEAT}")))
    method_key(row.method for row in results.rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice = address.bound("metrics", group, among=list(groups))
        st.selectbox("Metrics of", list(groups), width=180, **choice)
        _published_picker(source)
    terms("overlap", "nDCG", "HR@3", "RMSE", "JSD", "95% interval", "reference")


def gaps_view(results: EvaluationResults) -> None:
    metric = read_metric(results.metrics, headline_metric(results.rows))
    several = several_engines(results.rows)
    rows = sorted(ranked(results.rows, metric), key=lambda row: row.method in REFERENCES)
    entrants = {label(row, several): row for row in rows}
    name = address.read("method", list(entrants), elsewhere=[*METHODS, *REFERENCES])
    pairs = [pair for pair in results.summary.pairs if pair.metric == metric]
    row = entrants[name]
    lead(_standing(pairs, row, name, several))
    figure = results.made(("gaps", metric, name), lambda: gaps_figure(pairs, row, several))
    show(figure, "gaps")
    st.caption(plain(f"A filled dot is a real gap. {CAPTIONS['pairs']}"))
    with st.container(horizontal=True):
        metric_picker(results.metrics, metric)
        st.selectbox(
            "Method",
            list(entrants),
            width=260,
            **address.bound("method", name, among=list(entrants)),
        )
    every = st.expander(f"All {len(pairs)} pairs", key="pairs", on_change="rerun")
    if every.open:
        with every:
            table(pair_table(pairs), "pairs", caption=f"Paired tests. {results.about}")


def ratings_view(results: EvaluationResults) -> None:
    ratings = results.summary.ratings
    several = several_engines(results.rows)
    entries = {label(entry, several): entry for entry in ratings.methods}
    shown = shown_ratings(ratings)
    name = address.read(
        "rater", list(entries), label(shown[-1], several), elsewhere=[*METHODS, *REFERENCES]
    )
    lead(_closest(results, several))
    show(results.made(("spread",), lambda: distribution_figure(ratings)), "spread")
    st.caption(CAPTIONS["distribution"])
    left, right = st.columns(2, gap="medium")
    with left:
        section(
            f"What {name} says to each true rating",
            "Each row sums to 100%. A perfect agent fills the diagonal.",
        )
        show(
            results.made(("matrix", name), lambda: confusion_figure(ratings, entries[name])),
            "matrix",
        )
        st.selectbox(
            "Method", list(entries), width=260, **address.bound("rater", name, among=list(entries))
        )
    with right:
        section("Error against spread", "Best is bottom left. Squares are references.")
        show(results.made(("error",), lambda: error_figure(results.rows)), "error")
        st.caption(CAPTIONS["error"].partition(". ")[2])
    downloads(results.made(("counts",), lambda: rating_table(ratings)), "ratings")


def tables_view(results: EvaluationResults) -> None:
    lead(results.summary.verdict)
    source = address.read("published", (_OFF, *DATASETS))
    for title, frame in results.made(("tables",), lambda: paper_tables(results.rows)).items():
        number = int(title.split()[1].rstrip(":"))
        section(title, "Means with 95% intervals.")
        caption = f"{title.partition(': ')[2].capitalize()}. {results.about}"
        table(frame, f"table-{number}", caption=caption, height="content")
        if source != _OFF:
            paper = published_table(number, dataset=source)
            table(paper, f"published-{number}", caption=CAVEAT, height="content")
    if source != _OFF:
        st.caption(plain(CAVEAT))
    _published_picker(source)
    section("Every result as numbers", "One row for each engine, method and metric.")
    table(pd.DataFrame(row.to_json() for row in results.rows), "results", height=250)
    if results.run:
        st.code(results.run.command, language=None, wrap_lines=True)


def _published_picker(source: str) -> None:
    st.selectbox(
        "Published figures alongside",
        (_OFF, *DATASETS),
        format_func=lambda name: name if name == _OFF else f"gpt-4o-mini on {name}",
        width=280,
        **address.bound("published", source),
    )


def _headline(results: EvaluationResults, metrics: list[str]) -> str:
    return headline_metric([row for row in results.rows if row.metric in metrics])


def _standing(pairs: list[PairedTest], row: Score, name: str, several: bool) -> str:
    """Whom a method beats, trails and ties with."""
    groups: dict[str, list[str]] = {"beats": [], "is behind": [], "can't be told apart from": []}
    for pair in pairs:
        first = label(pair, several)
        second = label(pair.rival, several)
        if name in (first, second):
            verb = list(groups)[(first != name) if pair.real else 2]
            groups[verb].append(second if first == name else first)
    parts = [f"{verb} {', '.join(names)}" for verb, names in groups.items() if names]
    return f"On {row.metric}, with {users_text(row.users)}, {name} {'; '.join(parts)}."


def _closest(results: EvaluationResults, several: bool) -> str:
    best = {}
    for metric in ("jsd", "rmse"):
        rows = ranked(results.rows, metric)
        row = next((row for row in rows if row.method not in REFERENCES), rows[0])
        digits = 3 if metric == "jsd" else 2
        mean, low, high = (f"{value:.{digits}f}" for value in (row.mean, row.low, row.high))
        best[metric] = f"{label(row, several)}'s ({metric.upper()} {mean}, from {low} to {high})"
    return (
        f"The spread of ratings closest to the true one is {best['jsd']}. The smallest error is "
        f"{best['rmse']}."
    )
