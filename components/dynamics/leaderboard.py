"""The workspace's PsyDyBench raters in order, and apart from them the published scores."""

from functools import partial

import streamlit as st

from core.charts.sections import Block, Chart, Lead, Section, Table
from core.experiments.psydybench import figures
from core.experiments.psydybench.leaderboard import (
    LeaderboardEntry,
    leaderboard_table,
    leaderboard_verdict,
    ranked,
)
from core.experiments.psydybench.norms import published_leaderboard
from core.experiments.psydybench.shown import DynamicsResults, FileResults
from core.workspace import Workspace
from core.workspace.results import stored_results

from ..runs.sections import PageRenderer
from .runs import EXAMPLE
from .upload import UPLOAD

_MOST_DRAWN = 20
_UNSTORED = {EXAMPLE: "the example", UPLOAD: "the upload"}
_HOW_TO_READ = (
    "Lines are 95% intervals. Only rows with the same Texts read the same narratives. The "
    "references use the population of the run chosen above. The embedded rater is not an LLM: "
    "a fixed constant sets its swing."
)
_PUBLISHED = Section(
    "Published by Vaid and Whillans, for context",
    [
        Chart("published", lambda: figures.published(published_leaderboard())),
        Table("published-scores", published_leaderboard, "The published scores", folded=True),
    ],
    "These 36 models, two of them excluded by the authors, rated other narratives, and the "
    "published estimator runs about 13% low at six days. Your runs are not ranked among them.",
)


def leaderboard(results: DynamicsResults) -> None:
    """Rank the raters of every finished run, with the open results and their references."""
    space = results.workspace
    finished = [run for run in space.runs.list("dynamics") if run.status == "finished"]
    entries = []
    for run in finished:
        entries += _raters_of(space, str(space.home), run.id, run.revision)
    is_listed = _source(results) in [run.id for run in finished]
    entries += [entry for entry in _entries(results) if entry.card.is_reference or not is_listed]
    ranking = ranked(entries)
    blocks: list[Block] = [Lead(leaderboard_verdict(ranking, _UNSTORED))]
    if scored := [entry for entry in ranking if entry.error.mean is not None]:
        blocks.append(Chart("leaderboard", partial(figures.leaderboard, scored[:_MOST_DRAWN])))
    blocks += [_HOW_TO_READ, Table("leaderboard", partial(leaderboard_table, ranking))]
    # The chart and the table are cached under this path, so they follow the other runs.
    path = tuple(f"{run.id}-{run.revision}" for run in finished)
    PageRenderer(results, path=path).draw([Section("Leaderboard", blocks)])
    PageRenderer(results).draw([_PUBLISHED])


@st.cache_resource(max_entries=500, show_spinner=False)
def _raters_of(
    _space: Workspace, home: str, run_id: str, revision: object
) -> list[LeaderboardEntry]:
    entries = _entries(stored_results(_space, run_id))
    return [entry for entry in entries if not entry.card.is_reference]


def _entries(results: DynamicsResults) -> list[LeaderboardEntry]:
    summary = results.summary
    return [
        LeaderboardEntry(card, _source(results), results.spec.changes, summary.texts)
        for card in summary.raters
    ]


def _source(results: DynamicsResults) -> str:
    if results.run:
        return results.run.id
    return UPLOAD if isinstance(results, FileResults) else EXAMPLE
