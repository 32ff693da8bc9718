"""An audit in a sentence, and what it could not do."""

from collections.abc import Sequence

from .checks import CHECKS
from .results import AuditSummary, CohortTrait


def verdict(traits: Sequence[CohortTrait], profiles: int, unbuilt: int) -> str:
    if profiles and not traits:
        return "Every profile is empty, so there is nothing to check. Do the items have any fields?"
    serious = [t for t in traits if any(CHECKS[flag.check].serious for flag in t.flags)]
    weak = sum(bool(trait.flags) for trait in traits) - len(serious)
    affected = len({trait.user for trait in serious})
    wrong = f"{len(serious):,} may be wrong (in {affected:,} of the profiles)"
    sound = len(traits) - len(serious) - weak
    text = (
        f"Of {len(traits):,} traits in {profiles:,} profile{'s' * (profiles != 1)}, "
        f"{wrong if serious else 'none looks wrong'}, {weak:,} look{'s' * (weak == 1)} weak, and "
        f"{sound:,} pass{'es' * (sound == 1)} every check."
    )
    return text + (f" Unusable replies left {unbuilt:,} more with no profile." if unbuilt else "")


def notes(summary: AuditSummary) -> list[str]:
    skipped = (CHECKS[name] for name in summary.skipped)
    said = [f"“{check.label}” was not checked: it needs {check.needs}." for check in skipped]
    if invalid := max((row.invalid for row in summary.results), default=0):
        said.append(f"{invalid:,} invalid replies were left out of the checks.")
    return said
