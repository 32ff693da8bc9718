"""The view of whether the gaps between methods are real."""

from collections.abc import Sequence
from functools import partial

import plotly.graph_objects as go

from ...charts.intervals import Mark, interval_panels
from ...charts.sections import Chart, Lead, Part, Section, Table, choice
from ...charts.theme import colour, escape
from ...domain.wording import count, how_large, listed
from ...recommenders.references import REFERENCES
from ...runs.scoring.figures import LONE, engine_suffix, label, metric_title
from ...runs.scoring.results import Entrant, PairedTest, Score
from ...runs.scoring.tables import pair_table
from ...runs.scoring.verdict import ranked, setting_text, unavailable
from ...runs.scoring.wording import claim, entrant_name, gap_text, metric_name, metric_words
from ...tasks import chance_level
from .one_test import OneTest

PAIRS_CAPTION = (
    "Each pair is tested on the same users and questions. With many pairs, some differ by luck, so "
    "a gap is called real only if it clears a stricter bar than its interval shows (Holm)."
)


def gap_parts(test: OneTest) -> list[Part]:
    """Lay out one method's gaps to all the others, starting with the best method."""
    return [test.by_metric(partial(_by_method, test))]


def _by_method(test: OneTest, metric: str) -> list[Part]:
    methods_first = sorted(ranked(test.rows, metric), key=lambda row: row.method in REFERENCES)
    rows = {row.method + engine_suffix(row, test.several): row for row in methods_first}
    labels = {name: label(row, test.several) for name, row in rows.items()}
    pairs = [pair for pair in test.summary.pairs if pair.metric == metric]
    return [
        choice("method", "Method", labels, lambda name: [_gaps(test, pairs, rows[name])]),
        Section(
            f"All {len(pairs)} pairs", [Table("pairs", partial(pair_table, pairs))], folded=True
        ),
    ]


def _gaps(test: OneTest, pairs: Sequence[PairedTest], row: Score) -> Section:
    figure = partial(_gaps_figure, pairs, row, test.several)
    chart = Chart("gaps", figure, f"A filled dot is a real gap. {PAIRS_CAPTION}")
    title = test.titled(f"Which gaps are real? {metric_name(row.metric)}")
    return Section(title, [Lead(_standing(test, pairs, row)), chart])


def _standing(test: OneTest, pairs: Sequence[PairedTest], row: Score) -> str:
    """Say whom a method beats, whom it is behind, and whom it can't be told apart from."""
    if row.users < 2:
        return unavailable(row.metric)
    rivals: dict[str, list[str]] = {}
    for gap in sorted(_seen_from(row, pairs), key=lambda gap: (not gap.real, -gap.gap)):
        clause = "can't be told apart from {}"
        if gap.real:
            verb = "beats" if gap.gap > 0 else "trails"
            [theirs] = (one for one in test.rows if (one.who, one.metric) == (gap.who, gap.metric))
            clause = f"{verb} {{}} by a {how_large(gap.gap, theirs.mean)} gap"
        rivals.setdefault(clause, []).append(entrant_name(gap, test.several))
    clauses = [clause.format(listed(names)) for clause, names in rivals.items()]
    setting = "" if chance_level(row.metric) is None else setting_text(test.summary)
    return f"{setting}{entrant_name(row, test.several)} {claim(row)}. It {'; it '.join(clauses)}."


def _seen_from(entrant: Entrant, pairs: Sequence[PairedTest]) -> list[PairedTest]:
    """Restate an entrant's pairs: each names its rival, and has the entrant's lead as its gap."""
    gaps = []
    for pair in pairs:
        if pair.who == entrant.who:
            gaps.append(pair.model_copy(update=dict(pair.rival)))
        elif pair.rival.who == entrant.who:
            turned = {"gap": -pair.gap, "low": -pair.high, "high": -pair.low}
            gaps.append(pair.model_copy(update=turned))
    return gaps


def _gaps_figure(pairs: Sequence[PairedTest], entrant: Entrant, several: bool) -> go.Figure:
    gaps = sorted(_seen_from(entrant, pairs), key=lambda gap: -gap.gap)
    unit = ", in points" if metric_words(pairs[0].metric).percent else ""
    title = (
        f"How far {label(entrant, several)} is ahead{unit}\n{metric_title(pairs[0].metric, ' · ')}"
    )
    marks = [
        Mark(
            panel=title,
            row=label(gap, several),
            value=gap.gap + 0.0,  # adding zero turns -0.0 into 0.0
            low=gap.low,
            high=gap.high,
            colour=colour(gap.method),
            hover=f"<b>{escape(label(gap, several))}</b><br>{gap_text(gap, gap.metric)}<br>"
            f"p = {gap.p:.2g} (Holm), {count(gap.users, 'user')}",
            symbol="circle" if gap.real else "circle-open",
            percent=metric_words(gap.metric).percent,
            unavailable=LONE if gap.users < 2 else "",
        )
        for gap in gaps
    ]
    shaded = [label(gap, several) for gap in gaps if gap.method in REFERENCES]
    return interval_panels(marks, lines={title: (0, "no gap")}, shaded=shaded, signed=True)
