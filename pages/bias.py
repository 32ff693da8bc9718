"""Does it survive position, popularity, short histories? The paper's studies, one at a time."""

import streamlit as st

from components.common.text import header
from components.evaluate.launcher import custom_run, run_bar, shared_fields, start_button
from components.evaluate.results import (
    about,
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
from core.experiments.studies.designs import STUDIES
from core.experiments.studies.spec import StudySpec


def render() -> None:
    chosen = choices.current()
    named = chosen.run.spec.get("study") if chosen.run else None
    name = address.read("study", list(STUDIES), named if named in STUDIES else None)
    every = chosen.workspace.runs.list("study", chosen.dataset.fingerprint)
    runs = [run for run in every if run.spec.get("study") == name]
    run = pick_run(chosen, runs)
    header(STUDIES[name].question, about(chosen, run))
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
        custom_run(chosen, spec, ("tasks", *STUDIES[name].fixed))
        run_picker(runs, run)
    progress(runs, run)
    show_results(results_of(chosen, run, spec), study_view)


def _preset(chosen: choices.Choices, name: str) -> StudySpec:
    fields = shared_fields(chosen)
    if STUDIES[name].across_engines:
        fields["engines"] = (EngineSpec(), chosen.engine)
    paid = chosen.engine.paid or chosen.profile_engine.paid
    return StudySpec(study=name, methods=STUDIES[name].methods, users=10 if paid else 60, **fields)


if __name__ == "__main__":
    route()
