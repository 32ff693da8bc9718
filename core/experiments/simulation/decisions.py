"""Each candidate's verdict against the baseline, and the reason for it.

The verdict rests on the evidence from people: their real ratings if there are any, or else the log.
The agents are a second opinion. They can hold a candidate back, but never carry or rescue one.
"""

from collections.abc import Mapping

from ...domain.wording import count, listed
from .results import ArmDecision, CandidateVerdict, Comparison, Evidence, Lift, Offline
from .spec import Arm, SimulationSpec
from .summary import FEWEST_USERS

_SOURCES: dict[Evidence, str] = {"held-out": "your log", "truth": "real people's ratings"}
_UNFELT = {
    ("variety", 1): "more varied",
    ("variety", -1): "less varied",
    ("novelty", 1): "less well known",
    ("novelty", -1): "better known",
}
EACH_MAY_BE_WRONG = (
    "The log holds only what the old system showed, and the agents favour recommenders that think "
    "as they do."
)


def decide(
    spec: SimulationSpec, offline: Offline, agents: Mapping[str, Lift], control: Mapping[str, Lift]
) -> list[ArmDecision]:
    """Judge each candidate. `agents` and `control` have their lifts in satisfaction, by arm."""
    faults = {fault.arm: fault.text for fault in offline.faults}
    baseline = spec.baseline_arm
    decisions = []
    for arm, comparison in zip(spec.candidates, offline.comparisons, strict=True):
        lift = comparison.overall
        obstacle = faults.get(arm.name) or faults.get(baseline.name) or _too_few(arm, spec, lift)
        verdict: CandidateVerdict = "unchecked"
        why = obstacle
        if obstacle:
            lift = Lift(users=lift.users)
        else:
            verdict, why = _judged(comparison, agents[arm.name], spec.evidence)
        decisions.append(
            ArmDecision(
                arm=arm.name,
                baseline=baseline.name,
                verdict=verdict,
                lift=lift.lift,
                low=lift.low,
                high=lift.high,
                users=lift.users,
                why=why,
                agents=agents[arm.name],
                control=control.get(arm.name),
                groups={} if obstacle else comparison.groups,
            )
        )
    return decisions


def _too_few(arm: Arm, spec: SimulationSpec, lift: Lift) -> str:
    if lift.users >= FEWEST_USERS:
        return ""
    evidence = "real ratings" if spec.truth else "test events"
    shared = f"only {count(lift.users, 'user')}" if lift.users else "no user"
    return (
        f"{arm.label} and {spec.baseline_arm.label} share {shared} with {evidence}, and a verdict "
        f"takes {FEWEST_USERS}."
    )


def _judged(
    comparison: Comparison, agents: Lift, evidence: Evidence
) -> tuple[CandidateVerdict, str]:
    source = _SOURCES[evidence]
    people = comparison.overall.direction
    felt = agents.direction
    if not people:
        return "unclear", _no_clear_gap(comparison, felt, source)
    verdict: CandidateVerdict = "better" if people > 0 else "worse"
    finding = f"It does {verdict} by {source}"
    if felt == people:
        return verdict, f"{finding}, and the agents agree."
    if not felt:
        return verdict, f"{finding}. The agents show no clear preference."
    if evidence == "truth":
        return verdict, f"{finding}. The agents prefer the other, so don't rely on them here."
    why = f"{finding}, but the agents prefer the other, so a live test is needed."
    return "worse" if people < 0 else "unclear", f"{why} {EACH_MAY_BE_WRONG}"


def _no_clear_gap(comparison: Comparison, felt: int, source: str) -> str:
    why = f"There is no clear gap by {source}"
    if felt:
        favourite = "it" if felt > 0 else "the baseline"
        why += f". The agents prefer {favourite}, which only a live test can confirm."
    else:
        why += ", or by the agents."
    if ways := [_UNFELT[name, sign] for name, sign in comparison.unfelt.items()]:
        why += f" Its items are {listed(ways)}, which people may notice and the agents can't feel."
    return why
