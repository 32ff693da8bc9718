"""The trait owes its place to the seed."""

from ....domain import Trait
from ..results import Flag
from .protocol import Check, Evidence, Scope


class Unstable(Check):
    name, label, weight = "unstable", "Unstable", 12
    about = "Rebuilt with other seeds, the profile never has it."
    needs = "profiles that can be rebuilt with other seeds"

    def applies(self, scope: Scope) -> bool:
        return scope.seeds > 0

    def in_profile(self, trait: Trait, evidence: Evidence) -> Flag | None:
        rebuilt = evidence.rebuilt
        others = [other.text for profile in rebuilt for other in profile.traits]
        if (
            not rebuilt
            or trait.id in evidence.rewritten
            or evidence.reader.echoed(trait.text, others)
        ):
            return None
        seeds = "another seed" if len(rebuilt) == 1 else f"{len(rebuilt)} other seeds"
        return self.flag(f"Rebuilt with {seeds}, the profile has nothing like it.")
