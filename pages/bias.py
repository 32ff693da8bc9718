"""Does it survive position, popularity, short histories? The paper's studies, one at a time."""

from functools import partial

import streamlit as st

from components.common.text import header
from components.evaluate.launcher import custom_run, run_bar, shared_fields, start_button
from components.evaluate.results import (
    context,
    pick_run,
    progress,
    results_of,
    run_picker,
    show_results,
)
from components.evaluate.study import study_view
from components.shell import address, choices
from components.shell.router import route
from core.domain import EngineSpec
from core.experiments.evaluation.spec import StudySpec
from core.experiments.studies.designs import STUDIES

# The form leaves out what a study sets itself, or has no use for.
_FIXED = {
    "position": (),
    "popularity": ("negatives", "ndcg"),
    "history": ("ndcg",),
    "passes": ("methods", "runs", "negatives", "ndcg", "fields"),
    "priors": ("negatives", "ndcg", "fields"),
    "backbones": (),
}


def render() -> None:
    chosen = choices.current()
    named = chosen.run.spec.get("study") if chosen.run else None
    name = address.read("study", list(STUDIES), named if named in STUDIES else None)
    every = chosen.workspace.runs.list("study", chosen.dataset.fingerprint)
    runs = [run for run in every if run.spec.get("study") == name]
    run = pick_run(chosen, runs)
    header(STUDIES[name].question, context(chosen, run))
    st.segmented_control(
        "Study",
        list(STUDIES),
        format_func=str.capitalize,
        required=True,
        label_visibility="collapsed",
        **address.bound("study", name, clears=("run",)),
    )
    spec = _preset(chosen, name)
    with run_bar():
        start_button(chosen, f"Run this study: {spec.users} users", spec, f"start-{name}")
        custom_run(chosen, spec, ("tasks", *_FIXED[name]))
        run_picker(runs, run)
    progress(runs, run)
    show_results(results_of(chosen, run, spec), partial(study_view, name))


def _preset(chosen: choices.Choices, name: str) -> StudySpec:
    fields = shared_fields(chosen)
    if name == "backbones":
        fields["engines"] = (EngineSpec(), chosen.engine)
    paid = chosen.engine.paid or chosen.profile_engine.paid
    return StudySpec(study=name, methods=STUDIES[name].methods, users=10 if paid else 60, **fields)


if __name__ == "__main__":
    route()
