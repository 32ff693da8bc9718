"""The checks that find a trait weak: unstable, seldom found, too common, or without effect."""

from collections.abc import Sequence

from ....domain import Trait
from ....domain.wording import count
from ..themes import Theme
from .protocol import Check, Evidence, Scope, TraitFlag

_SMALLEST_COHORT = 10


class Unstable(Check):
    """Flags a trait that no profile built with another seed has."""

    name = "unstable"
    label = "Unstable"
    weight = 12
    about = "Rebuilt with other seeds, the profile never has it."
    needs = "profiles that can be rebuilt with other seeds"

    def applies(self, scope: Scope) -> bool:
        return scope.seeds > 0

    def in_profile(self, trait: Trait, evidence: Evidence) -> TraitFlag | None:
        rebuilt = evidence.rebuilt
        if not rebuilt or trait.id in evidence.rewritten:
            return None
        others = [other.text for profile in rebuilt for other in profile.traits]
        if evidence.reader.echoed(trait.text, others):
            return None
        seeds = "another seed" if len(rebuilt) == 1 else f"{len(rebuilt)} other seeds"
        return self.flag(f"Rebuilt with {seeds}, the profile has nothing like it.")


class OnePass(Check):
    """Flags a trait that just one of several extraction passes over the same events found."""

    name = "one-pass"
    label = "One pass only"
    weight = 8
    about = "Only one extraction pass found it."
    needs = "profiles built in several passes"

    def applies(self, scope: Scope) -> bool:
        return scope.passes > 1

    def in_profile(self, trait: Trait, evidence: Evidence) -> TraitFlag | None:
        pools = {n: pool for n, pool in enumerate(evidence.profile.raw_pools, 1) if pool}
        found = [n for n, pool in pools.items() if any(raw.id in trait.merged_from for raw in pool)]
        if len(found) != 1 or len(pools) < 2 or trait.id in evidence.rewritten:
            return None
        # A pass also counts if it said the same, and consolidation put that elsewhere.
        others = [raw.text for n, pool in pools.items() if n not in found for raw in pool]
        if evidence.reader.echoed(trait.text, others):
            return None
        return self.flag(f"Of {len(pools)} passes over the window, only pass {found[0]} found it.")


class TooCommon(Check):
    """Flags a trait that says only what more than half of the cohort's profiles say."""

    name = "common"
    label = "Too common"
    weight = 5
    about = "Most of the cohort has it, so it describes nobody."
    needs = "at least ten profiles"

    def applies(self, scope: Scope) -> bool:
        return scope.profiles >= _SMALLEST_COHORT

    def in_cohort(self, themes: Sequence[Theme], profiles: int) -> dict[int, TraitFlag]:
        if profiles < _SMALLEST_COHORT:
            return {}
        # Themes come commonest first, so each trait ends up with its rarest one.
        rarest = {number: theme for theme in themes for number in theme.members}
        return {
            number: self.flag(f"{theme.users:,} of {profiles:,} profiles say this: “{theme.label}”")
            for number, theme in rarest.items()
            if theme.users > profiles / 2
        }


class NoEffect(Check):
    """Flags a trait whose counterfactual tests changed no decision."""

    name = "no-effect"
    label = "No effect"
    weight = 4
    about = "Negating it moved no decision."

    def in_profile(self, trait: Trait, evidence: Evidence) -> TraitFlag | None:
        policies = evidence.policies
        tests = [c for policy in policies for c in policy.counterfactuals if c.trait == trait.id]
        if not tests or any(test.verdict != "no effect" for test in tests):
            return None
        probes = sum(test.probes for test in tests)
        questions = count(probes, "practice question")
        reason = f"Changed to “{tests[0].variant}”, it moved none of {questions}."
        return self.flag(reason)
