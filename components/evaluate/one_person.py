"""The Evaluate page for one person's history: the rating task alone, with no intervals."""

import streamlit as st

from core.experiments.evaluation.one_person import CAPTION, error_table
from core.experiments.evaluation.rating_figures import distribution_figure
from core.experiments.evaluation.report import CAPTIONS
from core.experiments.evaluation.spec import EvaluationSpec

from ..common.charts import show
from ..common.glossary import method_key
from ..common.text import header, lead, rows_html, section, tag
from ..shell.choices import Choices, link
from .launcher import run_bar, shared_fields, start_button
from .results import (
    EvaluationResults,
    pick_run,
    progress,
    results_of,
    run_picker,
    show_results,
)

_QUESTION = "How well does the agent predict this person's ratings?"


def own_ratings(chosen: Choices) -> None:
    if not chosen.dataset.scale:
        header(_QUESTION, chosen.dataset.name)
        lead(
            "Nothing here can be scored. The rating task needs ratings, and discrimination and "
            "ranking need items that the person passed over. This history has neither."
        )
        link("decisions", "Try the what-if", icon=":material/edit:", task="ranking")
        return
    runs = chosen.workspace.runs.list("evaluate", chosen.dataset.fingerprint)
    run, top = pick_run(chosen, runs), st.empty()
    spec = EvaluationSpec(methods=("none", "agent4rec", "apg"), **shared_fields(chosen))
    with run_bar():
        start_button(chosen, f"Run on {chosen.engine.name}", spec, "start-quick")
        run_picker(runs, run)
    progress(runs, run)
    results = results_of(chosen, run, spec)
    with top:
        header(_QUESTION, results.about.removesuffix(f" · {results.who}"))
    show_results(results, _errors)


def _errors(results: EvaluationResults) -> None:
    summary = results.summary
    lead(summary.verdict)
    left, right = st.columns([2, 3], gap="large")
    with left:
        section("Rating error", CAPTION)
        st.html(rows_html((name, tag(error)) for name, error in error_table(summary).values))
        link(
            "decisions",
            "See each rating",
            icon=":material/conversion_path:",
            task="rating",
            run=results.run.id if results.run else None,
        )
    with right:
        section("True and simulated ratings", CAPTIONS["distribution"])
        show(results.made(("spread",), lambda: distribution_figure(summary.ratings)), "spread")
    method_key(row.method for row in results.rows)
