"""One's own PsyDyBench runs in order, and apart from them the published scores."""

import plotly.graph_objects as go
import streamlit as st

from core.experiments.psydybench import figures
from core.experiments.psydybench.leaderboard import (
    Entrant,
    leaderboard_table,
    leaderboard_verdict,
    ranked,
)
from core.experiments.psydybench.norms import published_leaderboard
from core.experiments.psydybench.results import DynamicsSummary, Scorecard
from core.experiments.psydybench.spec import DynamicsSpec

from ..common.charts import show
from ..common.tables import table
from ..common.text import lead, section
from ..shell.choices import workspace
from .results import EXAMPLE, UPLOAD, ShownDynamics
from .views import folded

_DRAWN = 20
_UNSTORED = {EXAMPLE: "the example", UPLOAD: "the upload"}


def leaderboard(result: ShownDynamics, card: Scorecard) -> None:
    space = workspace()
    runs = [run for run in space.runs.list("dynamics") if run.status == "finished"]
    own = [e for run in runs for e in _of_run(str(space.home), run.id, run.revision)]
    shown = _entrants(result.summary, result.spec, result.source)
    unlisted = result.source not in [run.id for run in runs]
    ranking = ranked(own + [e for e in shown if e.card.is_reference or unlisted])
    lead(leaderboard_verdict(ranking, _UNSTORED))
    if scored := [entrant for entrant in ranking if entrant.error.mean is not None][:_DRAWN]:
        key = tuple(entrant.label for entrant in scored)
        show(result.once(key, lambda: figures.leaderboard(scored)), "leaderboard")
    st.caption(
        "Lines are 95% intervals. Only rows with the same Texts read the same narratives. The "
        "references use the population of the run chosen above. The embedded rater is not an LLM: "
        "a fixed constant sets its swing."
    )
    table(leaderboard_table(ranking), "leaderboard")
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
def _of_run(home: str, run_id: str, revision: object) -> list[Entrant]:
    run = workspace().runs.get(run_id)
    summary = DynamicsSummary.model_validate(run.summary)
    entrants = _entrants(summary, DynamicsSpec.model_validate(run.spec), run_id)
    return [entrant for entrant in entrants if not entrant.card.is_reference]


def _entrants(summary: DynamicsSummary, spec: DynamicsSpec | None, source: str) -> list[Entrant]:
    changes = spec.changes if spec else []
    return [Entrant(card, source, changes, summary.texts) for card in summary.raters]
