"""Which method is best, and is the gap real? Scores with intervals, against the references."""

from functools import partial

import streamlit as st

from components.common.text import header
from components.evaluate.details import runs_view, users_view
from components.evaluate.launcher import (
    choosable_methods,
    custom_run,
    run_bar,
    shared_fields,
    start_button,
)
from components.evaluate.results import (
    EvaluationResults,
    about,
    awaited,
    pick_run,
    progress,
    results_of,
    run_picker,
    show_results,
)
from components.evaluate.scores import gaps_view, ratings_view, scores_view, tables_view
from components.shell import address, choices
from components.shell.router import route
from core.experiments.evaluation.spec import DEFAULT_METHODS, PAPER_METHODS, EvaluationSpec

_QUESTION = "Which method is best, and is the gap real?"
_VIEWS = {
    "scores": "Scores",
    "gaps": "Is the gap real?",
    "ratings": "Ratings",
    "users": "By user",
    "tables": "Tables",
    "runs": "Two runs",
}


def render() -> None:
    chosen = choices.current()
    runs = chosen.workspace.runs.list("evaluate", chosen.dataset.fingerprint)
    run = pick_run(chosen, runs)
    methods = address.read_many("methods", choosable_methods(chosen), DEFAULT_METHODS)
    quick, paper = _presets(chosen, methods)

    if chosen.run and awaited(chosen, runs, run):
        header(_QUESTION, chosen.run.title)
        progress(runs, None)
        return
    header(_QUESTION, about(chosen, run))
    with run_bar():
        who = f"{', '.join(methods)}, " if "methods" in st.query_params else ""
        start_button(chosen, f"Quick run: {who}{quick.users} users", quick, "start-quick")
        whole = f"Paper's protocol: {len(paper.methods)} methods, {paper.users} users"
        start_button(chosen, whole, paper, "start-paper", False)
        custom_run(chosen, quick)
        run_picker(runs, run)
    progress(runs, run)
    show_results(results_of(chosen, run, quick), partial(_view, chosen))


def _presets(chosen: choices.Choices, methods: list[str]) -> tuple[EvaluationSpec, EvaluationSpec]:
    """Where calls are paid for, the paper's protocol has the release's 20 users."""
    paid = chosen.engine.paid or chosen.profile_engine.paid
    shared = shared_fields(chosen)
    return (
        EvaluationSpec(methods=tuple(methods), users=5 if paid else 20, runs=5, **shared),
        EvaluationSpec(methods=PAPER_METHODS, users=20 if paid else 200, runs=5, **shared),
    )


def _view(chosen: choices.Choices, results: EvaluationResults) -> None:
    views = [name for name in _VIEWS if name != "ratings" or results.summary.ratings.methods]
    view = address.view_switch("view", views, _VIEWS.__getitem__)
    if view == "runs":
        runs_view(chosen, results)
    else:
        {
            "scores": scores_view,
            "gaps": gaps_view,
            "ratings": ratings_view,
            "users": users_view,
            "tables": tables_view,
        }[view](results)


if __name__ == "__main__":
    route()
