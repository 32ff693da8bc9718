"""An audit in a sentence, and what it could not do."""

from collections.abc import Sequence

from .checks import CHECKS
from .results import AuditSummary, CohortTrait


def verdict(traits: Sequence[CohortTrait], profiles: int, unbuilt: int, judge: str = "") -> str:
    if profiles and not traits:
        return "Every profile is empty, so there is nothing to check. Do the items have any fields?"
    serious = [t for t in traits if any(CHECKS[flag.check].serious for flag in t.flags)]
    weak = sum(bool(trait.flags) for trait in traits) - len(serious)
    affected = len({trait.user for trait in serious})
    wrong = f"{len(serious):,} may be wrong (in {affected:,} of the profiles)"
    unchecked = sum(bool(trait.unchecked) for trait in traits if not trait.flags)
    sound = len(traits) - len(serious) - weak - unchecked
    text = (
        f"Of {len(traits):,} traits in {profiles:,} profile{'s' * (profiles != 1)}, "
        f"{wrong if serious else 'none looks wrong'}, {weak:,} look{'s' * (weak == 1)} weak, and "
        f"{sound:,} pass{'es' * (sound == 1)} every check."
    )
    if unchecked:
        text += f" The other {unchecked:,} could not be checked against the user's events."
    if alone := sum(_only_by_judge(trait) for trait in serious):
        text += f" Of those that may be wrong, {alone:,} rest{'s' * (alone == 1)} on a model's word"
        text += f" alone ({judge})."
    return text + (f" Unusable replies left {unbuilt:,} more with no profile." if unbuilt else "")


def _only_by_judge(trait: CohortTrait) -> bool:
    return all(flag.judge for flag in trait.flags if CHECKS[flag.check].serious)


def notes(summary: AuditSummary) -> list[str]:
    skipped = (CHECKS[name] for name in summary.skipped)
    said = [f"“{check.label}” was not checked: it needs {check.needs}." for check in skipped]
    if invalid := max((row.invalid for row in summary.results), default=0):
        said.append(f"{invalid:,} invalid replies were left out of the checks.")
    unchecked = sum(bool(trait.unchecked) for trait in summary.traits)
    if flagged := unchecked - len(summary.unchecked):
        said.append(
            f"{flagged:,} of the flagged traits could not be checked against events either."
        )
    if summary.judge:
        unusable = [user for user, made in summary.judgements.items() if made.unusable]
        said.append(
            f"The judge, {summary.judge}, read {len(summary.judgements) - len(unusable):,} of the "
            f"{len(summary.users):,} profiles. Its verdicts are a model's, and can be mistaken."
        )
        if unusable:
            said.append(
                f"Its replies on {len(unusable):,} were unusable, so only the free checks cover "
                f"them (user {unusable[0]}: {summary.judgements[unusable[0]].unusable})."
            )
    elif unchecked:
        said.append("An audit with a language model as its judge can check more of them.")
    return said
