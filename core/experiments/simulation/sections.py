"""A simulated A/B test, laid out: its verdict, the numbers behind it, and a place for a replay."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ...charts.sections import (
    Alert,
    Chart,
    Lead,
    Part,
    Section,
    Slot,
    Switch,
    Table,
    View,
    choice,
    page_only,
)
from ...domain.wording import count
from ...workspace.results import Results
from .advice import advice_parts
from .figures import gaps_figure, rounds_figure, scores_figure, segments_figure
from .results import ArmGap, SimulationSummary
from .segments import FEWEST_USERS, SMALLEST_JUDGED
from .spec import SimulationSpec
from .summary import SESSION_METRICS
from .tables import AGREEMENTS, gap_table, metric_name, offline_table, ordered_gaps, score_table
from .verdict import headline, record, warning

_PAIRS_DRAWN = 15
_PAIRS = (
    "Each gap is over the same users on both sides, and is clear where its 95% interval leaves out "
    "zero. The intervals are widened to allow for the number of pairs."
)
_OFFLINE = (
    "Means over all the users whom the lists cover, with 95% intervals. Recall is the share of a "
    "user's later choices that the list holds, and the ranking score counts them more the higher "
    "they stand. Variety is how unlike one another a list's items are, and novelty how little "
    "known they are."
)
_SCORES = (
    "Means per session, with 95% intervals. Satisfaction is the agent's own score, from 0 to 1, of "
    "what it was shown. Popularity is the percentile of those items. A log can't show when people "
    "would leave, so pages seen are unchecked."
)


def sections(results: Results[SimulationSpec, SimulationSummary]) -> list[Part]:
    """Lay out the test. A report has the advice, and keeps the other views folded away."""
    summary = results.summary
    if not summary.results:
        return []
    views = {
        "verdict": View("Advice", partial(advice_parts, summary)),
        "pairs": View("All pairs", partial(_pairs, summary), in_terminal=not summary.decisions),
        "metrics": View("Metrics", partial(_metrics, summary)),
        "segments": View("By segment", partial(_segments, summary), in_terminal=False),
        "rounds": View("By round", partial(_rounds, summary), in_terminal=False),
        "replay": View("Replay", lambda: [Section("", [Slot("replay")])]),
    }
    if not summary.decisions:
        views["verdict"] = views.pop("pairs")
        return [Switch("view", views, default="verdict")]
    for name in ("pairs", "metrics", "segments", "rounds"):
        views[name] = replace(views[name], folded_in_report=True)
    return [Switch("view", views)]


def _pairs(summary: SimulationSummary) -> list[Part]:
    gaps = ordered_gaps(summary.reality)
    drawn = {"first": gaps[:_PAIRS_DRAWN], "all": gaps}
    labels = {"first": f"The first {_PAIRS_DRAWN}"}
    if len(gaps) > _PAIRS_DRAWN:
        labels["all"] = f"All {len(gaps)}"
    return [
        choice("pairs", "Pairs drawn", labels, lambda name: [_gaps(summary, drawn[name])]),
        Section("Every pair", [Table("pairs", partial(gap_table, summary))], _PAIRS),
    ]


def _gaps(summary: SimulationSummary, gaps: Sequence[ArmGap]) -> Section:
    met = {gap.verdict for gap in gaps}
    key = [f"“{name.capitalize()}”: {about}." for name, about in AGREEMENTS.items() if name in met]
    reading = "Right of the dotted line, the one named first is ahead. Bars are 95% intervals."
    chart = Chart("gaps", partial(gaps_figure, summary, gaps), " ".join([reading, *key]))
    lead = Lead(f"{headline(summary)} {record(summary)}".strip())
    alerts = map(Alert, filter(None, [warning(summary)]))
    return Section("The agents beside the evidence", [lead, *alerts, chart, summary.caveat])


def _metrics(summary: SimulationSummary) -> list[Part]:
    scores = [*summary.results, *summary.real]
    figure = partial(scores_figure, summary, scores)
    blocks = (
        Chart("main-metrics", partial(figure, ("satisfaction", "real", "pages"))),
        Chart("others", partial(figure, ("picks", "pick_rate", "popularity", "coverage"))),
        Table("metrics", partial(score_table, summary, scores), folded=True),
    )
    simulated = Section("What the agents did", blocks, _SCORES)
    if not summary.offline:
        return [simulated]
    table = Table("offline", partial(offline_table, summary))
    return [
        Section(f"Offline metrics of the first {count(summary.depth, 'item')}", [table], _OFFLINE),
        simulated,
    ]


def _segments(summary: SimulationSummary) -> list[Part]:
    if not summary.by_segment:
        return _lacking(
            f"Segments take a finished test, with profiles of {FEWEST_USERS} or more users."
        )
    about = (
        "Users are grouped by their profiles. Bars are 95% intervals. With many small groups, "
        "some gaps are luck."
    )
    if not summary.by_segment.distinct:
        about += " These users form no distinct groups, so the segments are only slices."

    def lay_out(metric: str) -> list[Part]:
        chart = Chart("segments", partial(segments_figure, summary, metric))
        return [Section(f"{metric_name(summary, metric)} by segment", [chart], about)]

    metrics = list(dict.fromkeys(["satisfaction", "real", *SESSION_METRICS]))
    verdicts = [
        f"{one.name} ({count(len(one.users), 'user')}): {headline(summary, one.reality)}"
        for one in summary.by_segment.segments
        if len(one.users) >= SMALLEST_JUDGED
    ]
    return [
        _by_metric(summary, metrics, lay_out, reported=("satisfaction", "real")),
        Section(f"Verdicts in the segments of {SMALLEST_JUDGED} or more users", verdicts),
    ]


def _rounds(summary: SimulationSummary) -> list[Part]:
    if not summary.rounds:
        return _lacking(
            "This test had one round. Start one with more, to see whether agents tire of a list."
        )
    about = (
        "Each round is a new session, in which the agent remembers the earlier ones. Bars are 95% "
        "intervals. Only agents have rounds."
    )

    def lay_out(metric: str) -> list[Part]:
        chart = Chart("rounds", partial(rounds_figure, summary, metric))
        return [Section(f"{metric_name(summary, metric)} by round", [chart], about)]

    table = Table("rounds", partial(score_table, summary, summary.rounds))
    by_metric = _by_metric(summary, list(SESSION_METRICS), lay_out, reported=("satisfaction",))
    return [by_metric, Section("", [table])]


def _by_metric(
    summary: SimulationSummary,
    metrics: Sequence[str],
    lay_out: Callable[[str], list[Part]],
    reported: Sequence[str],
) -> Switch:
    views = {
        metric: View(metric_name(summary, metric), partial(lay_out, metric), metric in reported)
        for metric in metrics
    }
    return Switch("measure", views, label="Metric")


def _lacking(reason: str) -> list[Part]:
    """Tell a visitor why a view is empty. A report just leaves it out."""
    return [page_only(Section("", [Lead(reason)]))]
