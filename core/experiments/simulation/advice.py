"""The page for whoever decides: the advice, how sure it is, who gains, and one user's lists."""

from functools import partial
from itertools import zip_longest

import pandas as pd
import plotly.graph_objects as go

from ...charts.intervals import Mark, interval_panels
from ...charts.sections import Alert, Block, Chart, Lead, Part, Section, Table, Verbatim, page_only
from ...charts.theme import GREEN, GREY, VERMILION, escape
from ...domain.wording import count, how_large, with_interval
from .decisions import EACH_MAY_BE_WRONG
from .results import ArmDecision, Lift, SimulationSummary

_COLOURS = {1: GREEN, 0: GREY, -1: VERMILION}
_SIGNS = {"better": 1, "worse": -1}
_OUTCOMES = {1: "gain", 0: "unclear", -1: "lose"}
_MEASURES = {
    "held-out": "at finding what people chose next in your log",
    "truth": "in real people's ratings",
}
_PANELS = {"held-out": "Your log: lift in ranking score", "truth": "Real people: lift in ratings"}
_AGENTS = "Agents: lift in satisfaction"


def leading(summary: SimulationSummary) -> ArmDecision | None:
    """Choose the candidate that the advice is about: the best of those that could be judged."""
    judged = [decision for decision in summary.decisions if decision.verdict != "unchecked"]

    def merit(decision: ArmDecision) -> tuple[int, float]:
        return _SIGNS.get(decision.verdict, 0), decision.lift or 0.0

    return max(judged, key=merit, default=None)


def advice(summary: SimulationSummary) -> str:
    """Say in a sentence or two whether a candidate should replace the baseline."""
    baseline = summary.arms[summary.decisions[0].baseline]
    best = leading(summary)
    if best is None:
        return f"Keep {baseline} for now, since no candidate could be judged against it."
    name = summary.arms[best.arm]
    measure = _MEASURES[summary.evidence]
    if best.verdict == "better":
        return f"Ship {name}: it beats {baseline} {measure}{_by(best)}."
    if best.verdict == "worse":
        return f"Keep {baseline}: {name} trails it {measure}{_by(best)}."
    if best.low is None or best.high is None:
        return f"Keep {baseline} for now: {name} is not clearly better."
    if best.low > 0:
        return (
            f"Run a live test before you replace {baseline}: {name} beats it {measure}{_by(best)}, "
            "but the agents disagree."
        )
    return (
        f"Keep {baseline} for now: {name} is not clearly better {measure}. Its lift lies between "
        f"{_percent(best.low)} and {_percent(best.high)}."
    )


def unjudged(summary: SimulationSummary) -> list[str]:
    """Give each reason for which a candidate got no verdict."""
    return list(dict.fromkeys(d.why for d in summary.decisions if d.verdict == "unchecked"))


def advice_parts(summary: SimulationSummary) -> list[Part]:
    """Lay out the advice and what it rests on."""
    chart = Chart("lifts", partial(_lifts_figure, summary), _how_sure(summary))
    faults = {fault.text: fault for fault in summary.faults}
    obstacles: list[Block] = []
    for reason in unjudged(summary):
        fault = faults.get(reason)
        obstacles += [Alert(fault.why), Verbatim(fault.command)] if fault else [Alert(reason)]
    for decision in summary.decisions:
        if decision.why.endswith(EACH_MAY_BE_WRONG):
            obstacles.append(Alert(f"{summary.arms[decision.arm]}: {decision.why}", "info"))
    parts: list[Part] = [
        page_only(Section("", [Lead(advice(summary)), *obstacles])),  # elsewhere, the verdict
        Section("", [_what_it_rests_on(summary), chart]),
        Section("Each candidate", [Table("decisions", partial(_decision_table, summary))]),
    ]
    best = leading(summary)
    if best:
        name = summary.arms[best.arm]
        parts.append(Section("What the agents add", [_what_agents_add(summary, best)]))
        if groups := _groups(summary, best):
            table = Table("groups", lambda: pd.DataFrame(groups))
            about = "Intervals allow for the number of groups. Small groups are left out."
            parts.append(Section(f"Who gains and who loses with {name}", [table], about))
    if summary.example:
        about = "The top of both lists for the first user drawn. One user can go either way."
        parts.append(
            Section("One user's two lists", [Table("lists", partial(_lists, summary))], about)
        )
    return parts


def _what_it_rests_on(summary: SimulationSummary) -> str:
    """Say what a lift is a share of, and how many users are behind it."""
    best = leading(summary)
    if best is None:
        return ""
    scores = {row.arm: row.mean for row in summary.offline if row.metric == "ndcg"}
    said = (
        f"A lift is a share of the baseline's own score, and rests on {count(best.users, 'user')}"
    )
    if summary.evidence == "held-out" and {best.arm, best.baseline} <= set(scores):
        said += (
            f": the ranking score is {scores[best.baseline]:.3f} for "
            f"{summary.arms[best.baseline]} and {scores[best.arm]:.3f} for {summary.arms[best.arm]}"
        )
    return f"{said}. It is no forecast of sales, and does not replace a live test."


def _by(decision: ArmDecision) -> str:
    if decision.lift is None or decision.low is None or decision.high is None:
        return ""
    low, high = sorted((abs(decision.low), abs(decision.high)))
    lift = with_interval(abs(decision.lift), low, high, _size, "sentence")
    return f", by {lift}, a {how_large(decision.lift, 100)} gap"


def _size(percent: float) -> str:
    return f"{percent:,.1f}%" if abs(percent) < 10 else f"{percent:,.0f}%"


def _percent(percent: float) -> str:
    return f"{'−' if percent < 0 else '+'}{_size(abs(percent))}"


def _lift_text(lift: Lift | ArmDecision | None) -> str:
    if lift is None or lift.lift is None:
        return "–"
    return with_interval(lift.lift, lift.low, lift.high, _percent)


def _how_sure(summary: SimulationSummary) -> str:
    baseline = summary.arms[summary.decisions[0].baseline]
    said = f"Right of the dotted line, a candidate is ahead of {baseline}. Bars are 95% intervals"
    if len(summary.decisions) > 1:
        said += f", widened to allow for {len(summary.decisions)} candidates"
    return f"{said}. Lists are compared at their first {count(summary.depth, 'item')}."


def _lifts_figure(summary: SimulationSummary) -> go.Figure:
    """Plot each candidate's lift by the evidence from people, beside its lift by the agents."""
    panels = (_PANELS[summary.evidence], _AGENTS)
    marks = []
    for decision in summary.decisions:
        own = Lift(**decision.model_dump(include={"users", "lift", "low", "high"}))
        felt = 0 if decision.verdict == "unchecked" else decision.agents.direction
        signs = (_SIGNS.get(decision.verdict, 0), felt)
        for panel, lift, sign in zip(panels, (own, decision.agents), signs, strict=True):
            name = summary.arms[decision.arm]
            value, low, high = ((end or 0) / 100 for end in (lift.lift, lift.low, lift.high))
            missing = "Unchecked" if decision.verdict == "unchecked" else "No lift can be given"
            marks.append(
                Mark(
                    *(panel, name, value, low, high, _COLOURS[sign]),
                    hover=f"{escape(name)}<br>{_lift_text(lift)}<br>{count(lift.users, 'user')}",
                    percent=True,
                    unavailable=missing if lift.lift is None else "",
                    clicked=(decision.arm, decision.baseline),
                )
            )
    return interval_panels(marks, lines=dict.fromkeys(panels, (0.0, "baseline")), signed=True)


def _decision_table(summary: SimulationSummary) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Candidate": summary.arms[decision.arm],
            "Verdict": decision.verdict,
            "Lift": _lift_text(decision),
            "Users": f"{decision.users:,}" if decision.users else "–",
            "Why": "It could not be judged."
            if decision.verdict == "unchecked"
            else _in_brief(decision),
        }
        for decision in summary.decisions
    )


def _in_brief(decision: ArmDecision) -> str:
    return decision.why.removesuffix(EACH_MAY_BE_WRONG).strip()


def _what_agents_add(summary: SimulationSummary, best: ArmDecision) -> str:
    name = summary.arms[best.arm]
    agents = best.agents
    if agents.lift is None:
        return "Too few agents saw both lists to add anything."
    said = (
        f"The agents of {count(agents.users, 'user')} browsed both lists. Their lift in "
        f"satisfaction with {name} is {_lift_text(agents)}. {_in_brief(best)}"
    )
    if best.control is None or best.control.lift is None:
        return said
    said += (
        f" Agents with no profile took the test too, and their lift is {_lift_text(best.control)}"
    )
    if not agents.direction:
        return f"{said}."
    if best.control.direction == agents.direction:
        return f"{said}, so that preference needs no knowledge of the person."
    return f"{said}, so the preference comes from the profiles."


def _groups(summary: SimulationSummary, best: ArmDecision) -> list[dict[str, object]]:
    """The candidate's lift for short and long histories, and by the agents in each segment."""
    people = "Real ratings" if summary.evidence == "truth" else "Your log"
    lifts = [(name, people, lift) for name, lift in best.groups.items()]
    for segment in summary.by_segment.segments if summary.by_segment else ():
        if lift := segment.lifts.get(best.arm):
            lifts.append((segment.name, "Agents", lift))
    return [
        {
            "Who": name,
            "Outcome": _OUTCOMES[lift.direction],
            "Lift": _lift_text(lift),
            "Users": lift.users,
            "Evidence": source,
        }
        for name, source, lift in lifts
    ]


def _lists(summary: SimulationSummary) -> pd.DataFrame:
    assert summary.example
    columns = [summary.arms[arm] for arm in summary.example.lists]
    rows = zip_longest(*summary.example.lists.values(), fillvalue="")
    return pd.DataFrame(rows, columns=columns)
