"""The evaluate page's views of a summary: scores, gaps, ratings and tables."""

import pandas as pd
import streamlit as st

from core.experiments.evaluation.published import CAVEAT, DATASETS, published, published_table
from core.experiments.evaluation.rating_figures import (
    confusion_figure,
    distribution_figure,
    error_figure,
    shown_ratings,
)
from core.experiments.evaluation.report import CAPTIONS
from core.profiles import METHODS
from core.recommenders.references import REFERENCES
from core.runs.scoring.figures import (
    both_tests_figure,
    engine_suffix,
    gaps_figure,
    label,
    scores_figure,
)
from core.runs.scoring.results import EvaluationSummary, PairedTest, Score
from core.runs.scoring.tables import (
    PAPER_TABLES,
    pair_table,
    rating_table,
    score_table,
    tables_by_test,
)
from core.runs.scoring.verdict import headline_metric, ranked, setting_text, unavailable, verdict
from core.runs.scoring.wording import claim, claim_again, entrant_name, listed, several_engines
from core.tasks import FAIR, PAPER, chance_level

from ..common.charts import show
from ..common.glossary import method_key, terms
from ..common.tables import downloads, table
from ..common.text import lead, plain, section
from ..shell import address
from .opening import show_scores
from .paper import paper_download
from .results import EvaluationResults, metric_picker, read_metric, tests_of

_OFF, _EVERY, _BOTH = "off", "every task", "both tests"
_GROUPS = {title.partition(": ")[2]: metrics for title, metrics in PAPER_TABLES.items()}


def shows_both(results: EvaluationResults) -> bool:
    """Whether the scores view has a run's two tests side by side."""
    return len(tests_of(results)) > 1 and st.query_params.get("metrics", _default()) == _BOTH


def shows_published() -> bool:
    """Whether the paper's own figures are asked for."""
    return st.query_params.get("published", _OFF) != _OFF


def _default() -> str:
    """Published figures go beside the paper's test alone."""
    return _EVERY if shows_published() else _BOTH


def scores_view(results: EvaluationResults, test: EvaluationResults) -> None:
    groups = {name: [m for m in ms if m in results.metrics] for name, ms in _GROUPS.items()}
    groups = {name: metrics for name, metrics in groups.items() if metrics}
    if len(groups) > 1:
        groups = {_EVERY: [_headline(results, ms) for ms in groups.values()]} | groups
    if twice := [row for row in results.rows if row.condition == FAIR]:
        groups = {_BOTH: [headline_metric(twice)]} | groups
    first = _BOTH if shows_both(results) else next(name for name in groups if name != _BOTH)
    group = address.read("metrics", list(groups), first, elsewhere=[_BOTH, _EVERY, *_GROUPS])
    metrics, source = groups[group], address.read("published", (_OFF, *DATASETS))
    metric, ndcg, caption = _headline(results, metrics), results.summary.ndcg, CAPTIONS["scores"]
    if group == _BOTH:
        lead(verdict(results.summary, metric))
        figure = results.made(("both",), lambda: both_tests_figure(results.summary, metric))
        caption = f"{CAPTIONS['tests']} {caption}"
    else:
        lead(verdict(test.summary, metric))
        # Only the rating task, Table 3, is the same under any negatives.
        comparable = (1, 2, 3) if test.summary.negatives == PAPER else (3,)
        paper = None if source == _OFF else published(*comparable, dataset=source)
        figure = test.made(
            ("scores", group, source), lambda: scores_figure(test.rows, metrics, ndcg, paper)
        )
        caption += "" if paper is None else f" {CAVEAT}"
    show_scores(figure, "scores")
    st.caption(plain(f"{caption} Click a dot for each user's score."))
    method_key(row.method for row in results.rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice = address.bound("metrics", group, among=list(groups))
        st.selectbox("Metrics of", list(groups), width=180, **choice)
        _published_picker(source, clears=("metrics",) if group == _BOTH else ())
    terms("overlap", "nDCG", "HR@3", "RMSE", "JSD", "95% interval", "reference")


def gaps_view(results: EvaluationResults) -> None:
    metric = read_metric(results.metrics, headline_metric(results.rows))
    several = several_engines(results.rows)
    rows = sorted(ranked(results.rows, metric), key=lambda row: row.method in REFERENCES)
    entrants = {row.method + engine_suffix(row, several): row for row in rows}
    name = address.read("method", list(entrants), elsewhere=[*METHODS, *REFERENCES])
    pairs = [pair for pair in results.summary.pairs if pair.metric == metric]
    row = entrants[name]
    lead(_standing(results.summary, pairs, row, several))
    figure = results.made(("gaps", metric, name), lambda: gaps_figure(pairs, row, several))
    show(figure, "gaps")
    st.caption(plain(f"A filled dot is a real gap. {CAPTIONS['pairs']}"))
    with st.container(horizontal=True):
        metric_picker(results.metrics, metric)
        st.selectbox(
            "Method",
            list(entrants),
            format_func=lambda key: label(entrants[key], several),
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
    if ranked(results.rows, "rmse")[0].users < 2:
        lead(unavailable("rmse"))
        return
    entries = {entry.method + engine_suffix(entry, several): entry for entry in ratings.methods}
    last = shown_ratings(ratings)[-1]
    default = last.method + engine_suffix(last, several)
    name = address.read("rater", list(entries), default, elsewhere=[*METHODS, *REFERENCES])
    lead(_closest(results, several))
    show(results.made(("spread",), lambda: distribution_figure(ratings)), "spread")
    st.caption(CAPTIONS["distribution"])
    left, right = st.columns(2, gap="medium")
    with left:
        section(
            f"What {entrant_name(entries[name], several)} says to each true rating",
            "Each row sums to 100%. A perfect agent fills the diagonal.",
        )
        show(
            results.made(("matrix", name), lambda: confusion_figure(ratings, entries[name])),
            "matrix",
        )
        st.selectbox(
            "Method",
            list(entries),
            format_func=lambda key: label(entries[key], several),
            width=260,
            **address.bound("rater", name, among=list(entries)),
        )
    with right:
        section("Error against spread", "Best is bottom left. Squares are references.")
        show(results.made(("error",), lambda: error_figure(results.rows)), "error")
        st.caption(CAPTIONS["error"].partition(". ")[2])
    downloads(results.made(("counts",), lambda: rating_table(ratings)), "ratings")


def tables_view(results: EvaluationResults) -> None:
    lead(verdict(results.summary))
    if results.run:
        paper_download(results.run, list(dict.fromkeys(row.metric for row in results.rows)))
    source = address.read("published", (_OFF, *DATASETS))
    for one in results.made(("tables",), lambda: tables_by_test(results.summary)):
        section(one.title, "Means with 95% intervals.")
        caption = f"{one.title.partition(': ')[2].capitalize()}. {results.about}"
        name = f"table-{one.number}" + "-fair" * one.fair
        table(score_table(one.rows), name, caption=caption, height="content")
        if source != _OFF and not one.fair:
            paper = published_table(one.number, dataset=source)
            table(paper, f"published-{one.number}", caption=CAVEAT, height="content")
    if source != _OFF:
        st.caption(plain(CAVEAT))
    _published_picker(source)
    section("Every result as numbers", "One row for each engine, method and metric.")
    table(pd.DataFrame(row.to_json() for row in results.rows), "results", height=250)
    if results.run:
        st.code(results.run.command, language=None, wrap_lines=True)


def _published_picker(source: str, clears: tuple[str, ...] = ()) -> None:
    st.selectbox(
        "Published figures alongside",
        (_OFF, *DATASETS),
        format_func=lambda name: name if name == _OFF else f"gpt-4o-mini on {name}",
        width=280,
        **address.bound("published", source, clears=clears),
    )


def _headline(results: EvaluationResults, metrics: list[str]) -> str:
    return headline_metric([row for row in results.rows if row.metric in metrics])


def _standing(test: EvaluationSummary, pairs: list[PairedTest], row: Score, several: bool) -> str:
    """Whom a method beats, trails and ties with."""
    if row.users < 2:
        return unavailable(row.metric)
    groups: dict[str, list[str]] = {"beats": [], "is behind": [], "can't be told apart from": []}
    for pair in pairs:
        if row.who in (pair.who, pair.rival.who):
            ahead = pair.who == row.who
            verb = list(groups)[(not ahead) if pair.real else 2]
            groups[verb].append(entrant_name(pair.rival if ahead else pair, several))
    parts = [f"{verb} {listed(names)}" for verb, names in groups.items() if names]
    where = "" if chance_level(row.metric) is None else setting_text(test)
    return f"{where}{entrant_name(row, several)} {claim(row)}. It {'; it '.join(parts)}."


def _closest(results: EvaluationResults, several: bool) -> str:
    spread, error = (
        next((row for row in rows if row.method not in REFERENCES), rows[0])
        for rows in (ranked(results.rows, "jsd"), ranked(results.rows, "rmse"))
    )
    said = (
        f"Of the methods, {entrant_name(error, several)} has the smallest error: it "
        f"{claim(error)}. {entrant_name(spread, several)} comes closest to people's mix of high "
        "and low ratings."
    )
    if (best := ranked(results.rows, "rmse")[0]) is not error:
        said += f" The reference {entrant_name(best, several)} {claim_again('rmse', best.mean)}."
    return said
