"""The summary in plain words: the advice, and how far the agents and the evidence agree."""

from collections import Counter
from collections.abc import Sequence

from ...domain.wording import count, listed
from .advice import advice, leading, unjudged
from .decisions import EACH_MAY_BE_WRONG
from .results import Agreement, ArmGap, SimulationSummary
from .summary import FEWEST_USERS, direction

_NAMED = 3


def verdict(summary: SimulationSummary) -> str:
    """Join the advice, the reason for any missing verdict, and whom the agents played."""
    if not summary.decisions:
        return " ".join(filter(None, (headline(summary), summary.cohort.sentence)))
    doubts = [
        f"{summary.arms[d.arm]}: {d.why}"
        for d in summary.decisions
        if d.why.endswith(EACH_MAY_BE_WRONG)
    ]
    parts = (advice(summary), *unjudged(summary), *doubts[:1])
    best = leading(summary)
    rests_on = f"The advice rests on {count(best.users, 'user')}." if best else ""
    agents = f"The agents were {summary.cohort.sentence[0].lower()}{summary.cohort.sentence[1:]}"
    return " ".join(filter(None, (*parts, rests_on, agents)))


def warning(summary: SimulationSummary) -> str:
    """Warn if the agents and the evidence prefer opposite arms, and name the widest such gap."""
    wrong = [gap for gap in summary.reality if gap.verdict == "disagrees"]
    if not wrong:
        return ""
    worst = oriented(max(wrong, key=lambda gap: abs(gap.real or 0)))
    liked = summary.arms[worst.arm]
    other = summary.arms[worst.other]
    more = len(wrong) - 1
    others = f" They disagree on {count(more, 'more pair')}." if more else ""
    if summary.evidence == "truth":
        return (
            f"Don't trust the agents here: they prefer {liked} to {other}, but real people gave "
            f"better ratings to {other}.{others}"
        )
    return (
        f"The agents prefer {liked} to {other}, but your log favours {other}, so a live test is "
        f"needed.{others} {EACH_MAY_BE_WRONG}"
    )


def headline(summary: SimulationSummary, reality: Sequence[ArmGap] | None = None) -> str:
    """Say which arms the agents prefer, and whether people do. `reality` may be a segment's."""
    gaps = [gap for gap in reality or summary.reality if gap.simulated is not None]
    if not gaps:
        return "Fewer than two users browsed two recommenders, so nothing can be compared."
    # An arm that covers only a handful of the users can't decide which is best for all.
    enough = min(FEWEST_USERS, max(gap.users for gap in gaps) / 2)
    gaps = [gap for gap in gaps if gap.users >= enough]
    source = "the real ratings" if summary.evidence == "truth" else "your log"
    agents = _unbeaten(gaps, real=False)
    people = _unbeaten(gaps, real=True)
    compared = len({arm for gap in gaps for arm in (gap.arm, gap.other)})
    tied = len(agents) in (0, compared)

    def names(arms: Sequence[str]) -> str:
        labels = [summary.arms[arm] for arm in arms]
        more = len(labels) - _NAMED
        return listed(labels if more <= 1 else [*labels[:_NAMED], f"{more} others"])

    opening = (
        "The agents show no clear preference" if tied else f"The agents prefer {names(agents)}"
    )
    users = max(gap.users for gap in gaps)
    if tied and users < FEWEST_USERS and len(people) in (0, compared):
        return f"With {count(users, 'user')}, there are too few to tell these recommenders apart."
    if any(gap.real is None for gap in gaps):
        return f"{opening}. That can't be checked against {source}."
    if len(people) in (0, compared):
        if tied:
            return f"{opening}, and there is none in {source} for these users."
        return f"{opening}, which is not confirmed by {source} for these users."
    if set(agents) == set(people):
        return f"{opening}, in agreement with {source}."
    if not tied and set(agents) < set(people):
        rest = [arm for arm in people if arm not in agents]
        return f"{opening}. By {source}, {names(rest)} may be as good."
    return f"{opening}. By {source}, the best is {names(people)}."


def record(summary: SimulationSummary) -> str:
    """Say how many of the evidence's clear differences the agents and the control found."""
    found = Counter(gap.verdict for gap in summary.reality)
    real = found["agrees"] + found["disagrees"] + found["real only"]
    if not real:
        return ""
    unaided = Counter(gap.verdict for gap in summary.control.reality) if summary.control else None
    if len(summary.reality) == 1:
        return "" if unaided is None else _control_on_one_pair(found, unaided)
    right = found["agrees"]
    if right == real:
        clauses = [{1: "find it", 2: "find both"}.get(real, f"find all {real}")]
    else:
        clauses = [f"find {right or 'none'}"]
    if found["disagrees"]:
        clauses.append(f"get {found['disagrees']} backwards")
    if found["real only"] and found["real only"] < real:
        clauses.append(f"miss {found['real only']}")
    shows = "Real ratings show" if summary.evidence == "truth" else "Your log shows"
    said = (
        f"{shows} {count(real, 'clear difference')} between these recommenders, and the "
        f"agents {listed(clauses)}."
    )
    if unaided is None:
        return said
    backwards = f" and get {unaided['disagrees']} backwards" if unaided["disagrees"] else ""
    return f"{said} With no profile, they find {unaided['agrees'] or 'none'}{backwards}."


def _control_on_one_pair(found: Counter[Agreement], unaided: Counter[Agreement]) -> str:
    if unaided["disagrees"]:
        return "An agent with no profile gets the difference backwards."
    if not unaided["agrees"]:
        return "An agent with no profile does not find the difference."
    too = " too, so that needed no profile" if found["agrees"] else ""
    return f"An agent with no profile finds the difference{too}."


def oriented(gap: ArmGap) -> ArmGap:
    """Restate a gap so that the arm which the agents scored higher comes first."""
    return gap if (gap.simulated or 0) >= 0 else flipped(gap)


def flipped(gap: ArmGap) -> ArmGap:
    """Restate a gap with its two arms exchanged."""

    def minus(value: float | None) -> float | None:
        return None if value is None else 0.0 - value

    return gap.model_copy(
        update={
            "arm": gap.other,
            "other": gap.arm,
            "simulated": minus(gap.simulated),
            "simulated_low": minus(gap.simulated_high),
            "simulated_high": minus(gap.simulated_low),
            "real": minus(gap.real),
            "real_low": minus(gap.real_high),
            "real_high": minus(gap.real_low),
        }
    )


def _unbeaten(gaps: Sequence[ArmGap], *, real: bool) -> list[str]:
    """The arms that no other is clearly ahead of."""
    arms = dict.fromkeys(arm for gap in gaps for arm in (gap.arm, gap.other))
    beaten = set()
    for gap in gaps:
        ends = (gap.real_low, gap.real_high) if real else (gap.simulated_low, gap.simulated_high)
        if ahead := direction(*ends):
            beaten.add(gap.other if ahead > 0 else gap.arm)
    return [arm for arm in arms if arm not in beaten]
