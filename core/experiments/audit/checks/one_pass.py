"""Of several extraction passes over the same events, one alone found the trait."""

from ....domain import Trait
from ..results import Flag
from .protocol import Check, Evidence, Scope


class OnePass(Check):
    name, label, weight = "one-pass", "One pass only", 8
    about = "Only one extraction pass found it."
    needs = "profiles built in several passes"

    def applies(self, scope: Scope) -> bool:
        return scope.passes > 1

    def in_profile(self, trait: Trait, evidence: Evidence) -> Flag | None:
        pools = {n: pool for n, pool in enumerate(evidence.profile.raw_pools, 1) if pool}
        found = [n for n, pool in pools.items() if any(raw.id in trait.merged_from for raw in pool)]
        if len(found) != 1 or len(pools) < 2 or trait.id in evidence.rewritten:
            return None
        # A pass also counts if it said the same, and consolidation put that elsewhere.
        others = [raw.text for n, pool in pools.items() if n not in found for raw in pool]
        if evidence.reader.echoed(trait.text, others):
            return None
        return self.flag(f"Of {len(pools)} passes over the window, only pass {found[0]} found it.")
