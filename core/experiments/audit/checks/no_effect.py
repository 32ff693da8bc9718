"""The trait's counterfactual tests changed nothing."""

from ....domain import Trait
from ..results import Flag
from .protocol import Check, Evidence


class NoEffect(Check):
    name, label, weight = "no-effect", "No effect", 4
    about = "Negating it moved no decision."

    def in_profile(self, trait: Trait, evidence: Evidence) -> Flag | None:
        policies = evidence.policies
        tests = [c for policy in policies for c in policy.counterfactuals if c.trait == trait.id]
        if not tests or any(test.verdict != "no effect" for test in tests):
            return None
        probes, tasks = sum(t.probes for t in tests), ", ".join(policy.task for policy in policies)
        reason = f"Changed to “{tests[0].variant}”, it moved none of {probes} probes ({tasks})."
        return self.flag(reason)
