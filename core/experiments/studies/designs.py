"""The table of studies. To add one, list it in `STUDIES`: nothing else asks for a study's name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ...charts.sections import Section
from ...datasets import Dataset
from ...runs.context import RunContext
from ...runs.job import Job
from ...runs.scoring.conditions import Condition
from ...runs.scoring.design import DEFAULT_METHODS
from ...runs.scoring.results import Score
from ...runs.scoring.scores import Cells
from . import conditions, figures, findings, tables, verdict
from .passes import PassesJob
from .recorded import recorded_sections
from .results import StudyFinding, StudySummary, StudyUnit
from .spec import StudySpec

_MakeJob = Callable[[StudySpec, RunContext], Job[Any, StudySummary]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Study:
    """A question, the conditions that answer it, and how the answer is tested and shown."""

    title: str
    question: str
    caption: str
    verdict: Callable[[StudySummary], str]
    figure: Callable[[StudySummary], go.Figure]
    conditions: Callable[[Dataset], Iterable[Condition]] = lambda dataset: ()
    findings: Callable[[Cells, Mapping[str, StudyUnit]], list[StudyFinding]] = lambda *_: []
    table: Callable[[Sequence[Score]], pd.DataFrame] | None = None  # in place of `score_table`
    job: _MakeJob | None = None  # where no agent decides
    methods: tuple[str, ...] = DEFAULT_METHODS
    controls: tuple[str, ...] = ()  # references beyond the free ones
    fixed: tuple[str, ...] = ()  # options that the study sets itself, or has no use for
    min_train: int = 1
    paired: bool = False  # whether the methods are also tested against each other
    wrong_picks: bool = False  # whether the popularity of wrong picks is measured
    across_engines: bool = False  # whether the engines are the conditions
    paper_table: int | None = None
    embedded: str = ""  # what holds of the embedded engine by construction, and so is no finding
    # Lays out a recorded run on an LLM, given an embedded agent's scores to set beside it.
    recorded: Callable[[Sequence[Score]], list[Section]] | None = None


STUDIES = {
    "position": Study(
        title="Position",
        question="Does it matter where the right answer sits?",
        caption=(
            "The same ten candidates are ranked ten times, with the real item in each place. A "
            "fair agent's line is flat; one that falls to the right favours what it reads first."
        ),
        conditions=conditions.positions,
        findings=findings.position,
        verdict=verdict.position,
        figure=partial(figures.curve_figure, varies="Position of the real item"),
        controls=("position-biased",),
        embedded=(
            "The embedded engine is immune by construction: it scores each item on its own and "
            "never sees a position. Run this on your own LLM to learn something. Below is what a "
            "small one did."
        ),
        recorded=recorded_sections,
    ),
    "popularity": Study(
        title="Popularity",
        question="Is it the user's taste, or just what is popular?",
        caption=(
            "The real items stay and the other candidates change. An agent that follows popularity "
            "does well against niche items and falls to chance against equally popular ones. In "
            "the fair test neither popularity nor the date helps: what is left is the person."
        ),
        conditions=conditions.samplers,
        findings=findings.popularity,
        verdict=verdict.popularity,
        figure=figures.popularity_figure,
        fixed=("negatives", "ndcg"),
        paired=True,
        wrong_picks=True,
        embedded=(
            "The embedded engine has no memory of what is famous, and by default is not shown "
            "popularity. Any lean that it shows comes from tastes that go with popularity."
        ),
    ),
    "history": Study(
        title="History",
        question="How much history does a profile need?",
        caption=(
            "The same users and questions, with profiles built from ever more events. A flat line "
            "means that a short history is enough. The references do not read the window."
        ),
        conditions=conditions.windows,
        findings=findings.history,
        verdict=verdict.history,
        figure=partial(figures.curve_figure, varies="Events in the window"),
        fixed=("ndcg",),
        paired=True,
        min_train=max(conditions.WINDOWS),
    ),
    "passes": Study(
        title="Passes",
        question="How many extraction passes are worth paying for?",
        caption=(
            "Each pass reads the same window again. Where the line of distinct traits levels off, "
            "further passes only repeat what is known; the paper finds that at two or three."
        ),
        job=PassesJob,
        verdict=verdict.passes,
        figure=figures.passes_figure,
        fixed=("methods", "runs", "negatives", "ndcg", "fields"),
        methods=("apg",),
    ),
    "priors": Study(
        title="No profile",
        question="What can the agent tell with no profile at all?",
        caption=(
            "The profile is empty, so any score above chance comes from what the fields give away. "
            "Among equally popular items, popularity and mean rating give nothing away."
        ),
        conditions=conditions.priors,
        findings=findings.priors,
        verdict=verdict.priors,
        figure=figures.priors_figure,
        table=tables.priors_table,
        fixed=("negatives", "ndcg", "fields"),
        paper_table=5,
        methods=("none",),
        embedded=(
            "The embedded engine knows nothing of the items beforehand, so by construction titles "
            "and categories tell it nothing. An LLM may have memorised them."
        ),
    ),
    "backbones": Study(
        title="Other engines",
        question="Does the result hold on another engine?",
        caption=(
            "Every engine answers the same questions. If the methods keep their order from engine "
            "to engine, the finding is about the profiles and not about one model."
        ),
        conditions=conditions.table_four,
        verdict=verdict.backbones,
        figure=figures.backbones_figure,
        paired=True,
        across_engines=True,
        paper_table=4,
        methods=("recagent", "agent4rec", "semantic", "apg"),
    ),
}
