"""A study's results, laid out: its sentence, its picture, and the tables behind them."""

from collections.abc import Sequence
from functools import partial
from typing import TypeAlias

import pandas as pd

from ...charts.sections import Alert, Block, Chart, Lead, Part, Section, Switch, Table, View, choice
from ...domain import engine_kind
from ...runs.scoring.results import Score
from ...runs.scoring.tables import pair_table, score_table
from ...runs.scoring.wording import metric_name, several_engines
from ...workspace.results import Results
from ..evaluation.by_user import UserScores
from ..evaluation.gaps import PAIRS_CAPTION
from ..evaluation.one_test import cells_of, metrics_of
from ..evaluation.published import CAVEAT, published_table
from .designs import STUDIES
from .figures import wrong_picks_figure
from .findings import LEAN_FLAGGED
from .results import StudySummary, WrongPicks
from .spec import StudySpec
from .tables import finding_table

StudyResults: TypeAlias = Results[StudySpec, StudySummary]


def sections(results: StudyResults) -> list[Part]:
    """Lay out a study. One that has a single user shows nothing."""
    summary = results.summary
    if not summary.available:
        return []
    views = {
        "answer": View("Answer", partial(_answer, summary), in_terminal=False),
        "tables": View("Tables and tests", partial(_tables, summary)),
    }
    if results.run and not STUDIES[summary.study].job:
        users = partial(_users, results)
        views["users"] = View("By user", users, in_report=False, in_terminal=False)
    return [Switch("view", views)]


def _answer(summary: StudySummary) -> list[Part]:
    study = STUDIES[summary.study]
    blocks: list[Block] = [
        Lead(summary.verdict),
        Chart("study", partial(study.figure, summary), study.caption),
    ]
    embedded = [row for row in summary.results if _is_embedded_agent(row)]
    if study.embedded and embedded:
        blocks.append(Alert(study.embedded, "info"))
    parts: list[Part] = [Section(study.question, blocks)]
    if study.recorded and embedded:
        parts += study.recorded([row for row in embedded if row.who == embedded[-1].who])
    if summary.wrong_picks:
        parts.append(_wrong_picks(summary.wrong_picks))
    return parts


def _is_embedded_agent(row: Score) -> bool:
    kind = engine_kind(row.engine)
    return bool(kind and not kind.prompted and row.method != "position-biased")


def _wrong_picks(picks: Sequence[WrongPicks]) -> Section:
    about = (
        "The popularity percentile (0 to 1) of the items picked in error. To the right of the "
        "dotted line, an agent reaches for popular items when it does not know. A real lean of "
        f"{LEAN_FLAGGED:.2f} or more in the paper's test is flagged."
    )
    chart = Chart("wrong-picks", partial(wrong_picks_figure, picks))
    table = Table("wrong-picks", lambda: pd.DataFrame(row.to_json() for row in picks), folded=True)
    return Section("How popular are the wrong picks?", [chart, table], about)


def _tables(summary: StudySummary) -> list[Part]:
    name = summary.study
    study = STUDIES[name]
    scores = []
    for number, metric in enumerate(metrics_of(summary.results), 1):
        rows = [row for row in summary.results if row.metric == metric]
        scores.append(Table(f"{name}-{number}", partial(study.table or score_table, rows)))
    about = "Means over users, with 95% intervals."
    parts: list[Part] = [Section("Scores", scores, about)]
    if summary.findings:
        frame = partial(finding_table, summary.findings, summary.results[0].metric)
        effects = Table(f"{name}-effects", frame)
        about = "Each effect is tested on the same users, allowing for the number of tests (Holm)."
        parts.append(Section("Tested effects", [effects], about))
    if summary.pairs:
        pairs = Table(f"{name}-pairs", partial(pair_table, summary.pairs))
        parts.append(Section("Pairs of methods", [pairs], PAIRS_CAPTION, folded=True))
    if study.paper_table:
        theirs = Table(
            f"published-{study.paper_table}", partial(published_table, study.paper_table)
        )
        title = f"Published: the paper's Table {study.paper_table}"
        parts.append(Section(title, [theirs], CAVEAT, folded=True))
    return parts


def _users(results: StudyResults) -> list[Part]:
    """Offer each user's score, under one condition and on one metric at a time."""
    cells = cells_of(results)
    several = several_engines(results.summary.results)

    def by_metric(condition: str) -> list[Part]:
        own = {key: cell for key, cell in cells.items() if key.condition == condition}
        scored = {metric for key in own for metric in key.setting.metrics}
        metrics = [metric for metric in metrics_of(results.summary.results) if metric in scored]

        def table(metric: str) -> list[Part]:
            scores = UserScores.of(own, metric, several).table(folded=False)
            return [Section("Every user's score", [scores])]

        return [choice("metric", "Metric", {one: metric_name(one) for one in metrics}, table)]

    conditions = {key.condition: key.condition for key in cells}
    return [choice("condition", "Condition", conditions, by_metric)]
