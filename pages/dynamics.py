"""Do personas vary over time as people do? PsyDyBench, and the same question of our agents."""

import streamlit as st

from components.dynamics.benchmark import show_benchmark
from components.dynamics.runs import open_benchmark
from components.dynamics.variability import open_variability, show_variability
from components.shell import address, choices
from components.shell.router import route
from core.experiments.psydybench.sections import VIEWS

_TABS = VIEWS | {"variability": "Rating variability"}


def render() -> None:
    """Draw the page. Its last tab is another kind of run, so the page draws the tabs itself."""
    chosen = choices.current()
    above_tabs = st.container()
    browsing = chosen.run is not None and chosen.run.kind == "variability"
    first = "variability" if browsing else "scorecard"
    view = address.view_switch("view", list(_TABS), _TABS.__getitem__, first)
    if view == "variability":
        with above_tabs:
            study = open_variability(chosen)
        if study:
            show_variability(chosen, study)
    else:
        with above_tabs:
            benchmark = open_benchmark(chosen)
        if benchmark:
            show_benchmark(benchmark, view)


if __name__ == "__main__":
    route()
