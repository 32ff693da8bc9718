"""Do personas vary over time as people do? PsyDyBench, and the same lens on our agents."""

import streamlit as st

from components.common.text import header, lead
from components.common.transfer import run_downloads
from components.dynamics import views
from components.dynamics.days import days
from components.dynamics.form import run_form
from components.dynamics.leaderboard import leaderboard
from components.dynamics.results import (
    EXAMPLE,
    UPLOAD,
    ShownDynamics,
    example,
    pick,
    scroll_to_result,
    stored,
    version,
)
from components.dynamics.upload import upload_form, uploaded
from components.dynamics.variability import variability
from components.shell import address, choices
from components.shell.router import route
from core.domain.engines import engine_label
from core.domain.wording import count
from core.experiments.psydybench.raters.references import REFERENCES
from core.experiments.psydybench.results import Scorecard
from core.experiments.psydybench.scoring.scorecard import SCORINGS
from core.experiments.psydybench.verdict import caveats, verdict
from core.workspace import Run

_VIEWS = {
    "scorecard": ("Scorecard and days", views.overview),
    "split": ("Between and within", views.split),
    "effects": ("Effects", views.effects),
    "cultures": ("Cultures", views.cultures),
    "leaderboard": ("Leaderboard", leaderboard),
}
_LABELS = {name: label for name, (label, _) in _VIEWS.items()} | {
    "variability": "Rating variability"
}
_SCORINGS = (
    "Published reproduces the authors' numbers. Corrected pools the daily SD, uses one ICC "
    "estimator, and tests lag-1 dependence against shuffled days."
)


def render() -> None:
    chosen = choices.current()
    top = st.container()
    scroll_to_result()
    browsing = chosen.run is not None and chosen.run.kind == "variability"
    view = address.view_switch(
        "view", list(_LABELS), _LABELS.__getitem__, "variability" if browsing else "scorecard"
    )
    if view == "variability":
        variability(chosen)
        return
    runs = chosen.workspace.runs.list("dynamics")
    result, card = _choose(runs)
    with top:
        header("Do personas vary over time as people do?", _context(result, card))
    if card.scores or view == "leaderboard":
        _VIEWS[view][1](result, card)
    else:
        lead(" ".join([verdict(card), *caveats(result.summary, card)]))
        days(result, card)
    if shown := next((run for run in runs if run.id == result.source), None):
        run_downloads(shown)
    run_form()
    upload_form()


def _choose(runs: list[Run]) -> tuple[ShownDynamics, Scorecard]:
    """The result and the rater that the URL names, with their pickers."""
    extra = {EXAMPLE: "Example: 300 × 6, six cultures · embedded · not stored"}
    if upload := uploaded():
        extra[UPLOAD] = f"Uploaded file: {upload.summary.raters[0].name}"
    first, second, third = st.columns([5, 3, 2])
    picked = pick("dynamics", runs, extra, first)
    if upload and picked == UPLOAD:
        result = upload
    else:
        result = stored(picked.id, version(picked)) if isinstance(picked, Run) else example()
        result = result.scored(address.read("scoring", SCORINGS, result.summary.scoring))
    scoring = result.summary.scoring
    cards = {card.name: card for card in result.summary.raters}
    rater = address.read("rater", list(cards))
    second.selectbox(
        "Rater",
        list(cards),
        format_func=lambda name: cards[name].label,
        **address.bound("rater", rater),
    )
    third.selectbox("Scoring", SCORINGS, help=_SCORINGS, **address.bound("scoring", scoring))
    return result, cards[rater]


def _context(result: ShownDynamics, card: Scorecard) -> str:
    size = f"PsyDyBench, {count(card.personas, 'persona')} × {count(card.days, 'day')}"
    if card.is_reference:
        return f"{size} · a reference, not an engine. {REFERENCES[card.name]}"
    if not result.summary.texts:
        return f"{size} · ratings from an uploaded file"
    writer = result.summary.texts.writer
    if writer == card.engine:
        return f"{size} · written and rated by the {engine_label(writer)}"
    return f"{size} · rated by the {engine_label(card.engine)} · written by {writer}"


if __name__ == "__main__":
    route()
