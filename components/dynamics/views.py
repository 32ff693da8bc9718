"""The views of one rater's PsyDyBench scores."""

from collections.abc import Callable
from html import escape

import pandas as pd
import streamlit as st

from core.charts.theme import GREEN, GREY, VERMILION
from core.experiments.psydybench import figures, tables
from core.experiments.psydybench.figures import HOW_TO_READ
from core.experiments.psydybench.results import Scorecard
from core.experiments.psydybench.scoring.screen import LEVELS
from core.experiments.psydybench.verdict import (
    caveats,
    cultures_verdict,
    effects_verdict,
    search_verdict,
    split_verdict,
    verdict,
)
from core.stats.draws import Number, with_interval

from ..common.charts import show
from ..common.glossary import terms
from ..common.tables import table
from ..common.text import lead, plain, section
from .days import days
from .form import start
from .results import ShownDynamics, example

_FLAGS: dict[Number, tuple[str, str]] = {
    1: ("✓ passes", GREEN),
    0: ("✕ fails", VERMILION),
    None: ("unavailable", GREY),
}


def overview(result: ShownDynamics, card: Scorecard) -> None:
    lead(verdict(card))
    tiles = "".join(_tile(level, card.scores[level]) for level in LEVELS)
    st.html(f'<div class="ts-columns narrow">{tiles}</div>')
    st.caption(
        "A tile passes if the estimates are close to people's. The chart is stricter: the whole "
        "interval must be. The benchmark has no level 5."
    )
    show(result.once(("scorecard", card.name), lambda: figures.scorecard(card)), "scorecard")
    st.caption(plain(" ".join([HOW_TO_READ["scorecard"], *caveats(result.summary, card)])))
    if searches := result.summary.search:
        section("Prompt search", " ".join(map(search_verdict, searches)))
        table(tables.search_table(searches), "prompt-search")
    days(result, card)
    folded("Every score", "dynamics-scores", lambda: tables.scores_table(card).drop(columns="Key"))
    folded("Every equivalence check", "dynamics-checks", lambda: tables.checks_table(card))


def _tile(level: str, passed: Number) -> str:
    word, colour = _FLAGS[passed]
    return (
        f'<div class="ts-column" style="--method: {colour}"><b>{level} {word}</b>'
        f'<p class="ts-context">{escape(LEVELS[level])}</p></div>'
    )


def split(result: ShownDynamics, card: Scorecard) -> None:
    cards = [card, *(other for other in result.summary.raters if other is not card)]
    lead(split_verdict(card))
    show(result.once(("split", card.name), lambda: figures.split(cards)), "split")
    st.caption(HOW_TO_READ["split"])
    terms("ICC", "95% interval", "reference")
    section(
        f"By state: {card.name}",
        "Short series make even independent days look negatively linked, so the lag-1 slope "
        "stands beside that of shuffled days, with the p of that permutation test.",
    )
    table(tables.states_table(card), "dynamics-states")


def effects(result: ShownDynamics, card: Scorecard) -> None:
    lead(effects_verdict(card))
    if not card.effects:
        return
    show(result.once(("effects", card.name), lambda: figures.effects(card)), "effects")
    sizes = ""
    if magnitude := with_interval(card.score("magnitude"), 3):
        noise = card.score("magnitude_noise").mean
        sizes = f" Their mean |r| here is {magnitude}; pure noise gives {noise:.3f}."
    notes = caveats(result.summary, card)
    st.caption(plain(" ".join([HOW_TO_READ["effects"] + sizes, *notes])))
    if card.known_groups:
        section("Known groups", "Personas above the median of neuroticism, less the others.")
        table(tables.known_groups_table(card), "known-groups")
    if card.extra_states:
        section("Extra states", "Eight published daily effects each.")
        table(tables.extra_states_table(card), "extra-states")
    folded("Every effect", "dynamics-effects", lambda: tables.effects_table(card))


def cultures(result: ShownDynamics, card: Scorecard) -> None:
    if not card.cultures:
        st.info(
            "These ratings do not cover three nations, so this view shows the embedded example.",
            icon=":material/public:",
        )
        if result.spec:
            spec = result.spec.model_copy(update={"cultures": True})
            start("Run the same settings in six cultures", spec, None, "start-cultures")
        result = example()
        card = result.summary.raters[0]
    lead(cultures_verdict(card))
    if not (nations := card.cultures):
        return
    show(result.once(("cultures", card.name), lambda: figures.cultures(nations)), "cultures")
    st.caption(f"{HOW_TO_READ['cultures']} Nations differ only by small shifts in their traits.")
    section("Trends across nations", "National means against Hofstede's scores.")
    table(tables.cultures_table(nations), "cultures")


def folded(title: str, name: str, make: Callable[[], pd.DataFrame]) -> None:
    """A table that is made only when it is opened."""
    panel = st.expander(title, key=f"open-{name}", on_change="rerun")
    if panel.open:
        with panel:
            table(make(), name)
