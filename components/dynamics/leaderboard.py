"""One's own PsyDyBench runs in order, and apart from them the published scores."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.domain import Json
from core.experiments.psydybench import figures
from core.experiments.psydybench.norms import published_leaderboard
from core.experiments.psydybench.spec import DynamicsSpec
from core.experiments.psydybench.tables import error_text, rater_name, score_of, with_interval

from ..common.charts import show
from ..common.tables import table
from ..common.text import lead, section
from ..shell.choices import workspace
from .results import EXAMPLE, UPLOAD, Result
from .views import folded

_DRAWN = 20


def leaderboard(result: Result, card: Json) -> None:
    space = workspace()
    runs = [run for run in space.runs.list("dynamics") if run.status == "finished"]
    own = [row for run in runs for row in _of_run(str(space.home), run.id) if not row["reference"]]
    shown = _rows(result.summary, result.spec, result.source)
    unlisted = result.source not in [run.id for run in runs]
    rows = own + [row for row in shown if row["reference"] or unlisted]
    rows.sort(key=lambda row: (row["mean"] is None, row["mean"]))
    lead(_sentence(rows))
    if scored := [row for row in rows if row["mean"] is not None][:_DRAWN]:
        key = tuple(row["label"] for row in scored)
        show(result.once(key, lambda: figures.leaderboard(scored)), "leaderboard")
    st.caption(
        "Lines are 95% intervals. Only rows with the same Texts read the same narratives. The "
        "references use the population of the run chosen above. The embedded rater is not an LLM: "
        "a fixed constant sets its swing."
    )
    table(pd.DataFrame(row["cells"] for row in rows), "leaderboard")
    section(
        "Published by Vaid and Whillans, for context",
        "These 36 models, two of them excluded by the authors, rated other narratives, and the "
        "published estimator runs about 13% low at six days. Your runs are not ranked among them.",
    )
    show(_published(), "published")
    folded("The published scores", "published-scores", published_leaderboard)


@st.cache_resource(show_spinner=False)
def _published() -> go.Figure:
    return figures.published(published_leaderboard())


@st.cache_resource(max_entries=500, show_spinner=False)
def _of_run(home: str, run_id: str) -> list[Json]:
    run = workspace().runs.get(run_id)
    return _rows(run.summary, run.spec, run_id)


def _rows(summary: Json, spec: Json | None, source: str) -> list[Json]:
    changes = DynamicsSpec.model_validate(spec).changes if spec else []
    rows = []
    for card in summary["raters"]:
        reference, name = card["engine"] == "reference", rater_name(card)
        error = score_of(card, "variance_error_corrected")
        texts = summary.get("texts")
        cells = {
            "Rater": name,
            "Run": None if reference else source,
            "Variance error": error_text(card, "variance_error_corrected", 3),
            "By published estimator": error_text(card, "variance_error_published", 3),
            "Size": f"{card['personas']:,} × {card.get('days', 0)}",
            "Texts": f"{texts['id']} ({texts['writer']})" if texts and not reference else None,
            "Settings": None if reference else ", ".join(changes),
            "Unusable": card["invalid"],
        }
        label = name if reference else " · ".join([name, *changes, source])
        rows.append(
            error
            | {
                "label": label,
                "who": f"{name} in {_run_words(source)}",
                "reference": reference,
                "cells": cells,
            }
        )
    return rows


def _run_words(source: str) -> str:
    return {EXAMPLE: "the example", UPLOAD: "the upload"}.get(source, f"run {source}")


def _sentence(rows: list[Json]) -> str:
    own = [row for row in rows if not row["reference"] and row["mean"] is not None]
    if not own:
        return "None of your raters has a variance error yet: it takes ratings that vary over days."
    best = own[0]
    error = f"a variance error of {with_interval(best)}"
    if len(own) == 1:
        return f"So far there is one rater: {best['who']} has {error}. Start a run to compare."
    sentence = f"Of your {len(own):,} raters, {best['who']} is nearest to people, with {error}."
    if None not in (best["high"], own[1]["low"]) and own[1]["low"] <= best["high"]:
        sentence += " Its interval overlaps the runner-up's."
    return sentence
