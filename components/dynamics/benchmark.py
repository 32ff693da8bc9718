"""PsyDyBench's results on the Dynamics page, with the parts that only the page has."""

from functools import partial
from html import escape

import streamlit as st

from core.charts.theme import GREEN, GREY, VERMILION
from core.experiments.psydybench.results import Scorecard
from core.experiments.psydybench.scoring.screen import LEVELS
from core.experiments.psydybench.sections import cultures
from core.experiments.psydybench.shown import DynamicsResults, FileResults

from ..common.launch import launch
from ..runs.sections import PageRenderer
from ..runs.view import show_results
from .days import days
from .leaderboard import leaderboard
from .runs import chosen_rater, example, switch_to

_OUTCOMES: dict[float | None, tuple[str, str]] = {
    1: ("✓ passes", GREEN),
    0: ("✕ fails", VERMILION),
    None: ("unavailable", GREY),
}


def show_benchmark(results: DynamicsResults, view: str) -> None:
    """Draw one view of the chosen rater's scores."""
    if not results.summary.raters:  # a prompt search that has scored nobody yet
        show_results(results)
        return
    card = chosen_rater(results)
    slots = {
        "levels": partial(_levels, card),
        "days": partial(days, results, card),
        "no cultures": partial(_example_of_cultures, results),
        "leaderboard": partial(leaderboard, results),
    }
    show_results(results, slots=slots, picked={"view": view, "rater": card.name})


def _levels(card: Scorecard) -> None:
    """Draw a tile for each of the benchmark's levels, which says whether the rater passes it."""
    tiles = []
    for level, name in LEVELS.items():
        outcome, colour = _OUTCOMES[card.scores[level]]
        tiles.append(
            f'<div class="ts-column" style="--method: {colour}"><b>{outcome}</b>'
            f'<p class="ts-context">{escape(name)} (level {level[1]})</p></div>'
        )
    st.html(f'<div class="ts-columns narrow tiles">{"".join(tiles)}</div>')
    st.caption(
        "A tile passes if the estimates are close to people's. The chart is stricter: the whole "
        "interval must be. The benchmark has no level 5."
    )


def _example_of_cultures(results: DynamicsResults) -> None:
    """Draw the example's nations for results that have none, and offer a run that has."""
    st.info(
        "These ratings do not cover three nations, so this view shows the embedded example.",
        icon=":material/public:",
    )
    if not isinstance(results, FileResults):
        spec = results.spec.model_copy(update={"cultures": True})
        if run := launch("Run the same settings in six cultures", spec, None, key="start-cultures"):
            switch_to(run.id)
    shown = example(results.workspace)
    PageRenderer(shown).draw(cultures(shown.summary, shown.summary.raters[0]))
