"""The methods compared: where each one's traits come from, and how its agent is guided."""

from dataclasses import dataclass
from typing import Literal

AUDITED = "audited"


@dataclass(frozen=True, slots=True)
class Method:
    source: str
    guidance: Literal["", "path", "policy"]
    about: str


METHODS = {
    "none": Method("none", "", "An empty profile."),
    "recent": Method("recent", "", "The window's raw items and feedback."),
    "recagent": Method("recagent", "", "A fixed form: personality, broad interests and roles."),
    "agent4rec": Method("agent4rec", "", "About five first-person tastes, from one pass."),
    "semantic": Method("apg", "", "Extracted and consolidated traits, with no decision path."),
    "unmapped": Method("apg", "path", "The consolidated traits, all of them at every step."),
    "apg": Method("apg", "policy", "The consolidated traits, each at the steps that it drives."),
    AUDITED: Method("apg", "policy", "APG4RecSim, on the latest reviewed version of each profile."),
}
