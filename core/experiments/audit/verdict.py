"""An audit in a sentence, and what it could not do."""

from collections.abc import Sequence

from .checks import CHECKS
from .results import AuditSummary, CohortTrait


def verdict(
    traits: Sequence[CohortTrait], profiles: int, unbuilt: int, judge: str = "", unjudged: int = 0
) -> str:
    if profiles and not traits:
        return "Every profile is empty, so there is nothing to check. Do the items have any fields?"
    serious = [t for t in traits if any(CHECKS[flag.check].serious for flag in t.flags)]
    weak = sum(bool(trait.flags) for trait in traits) - len(serious)
    unchecked = sum(bool(trait.unchecked) for trait in traits if not trait.flags)
    sound = len(traits) - len(serious) - weak - unchecked
    affected = len({trait.user for trait in serious})
    cohort = f"{profiles:,} profile{'s' * (profiles != 1)}"
    text = f"Nothing was found wrong in {cohort}." if profiles else "No profile was checked."
    if serious:
        text = f"{affected:,} of {cohort} say{'s' * (affected == 1)} something that may be wrong."
    alone = sum(map(_only_by_judge, serious))
    by_judge = f" ({alone:,} on a model's word alone: {judge})" if alone else ""
    counts = (
        (len(serious), "may be wrong" + by_judge),
        (weak, "looks weak" if weak == 1 else "look weak"),
        (sound, "passes every check" if sound == 1 else "pass every check"),
        (unchecked, "could not be checked"),
    )
    if parts := [f"{count:,} {words}" for count, words in counts if count]:
        listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
        text += f" Of {len(traits):,} trait{'s' * (len(traits) != 1)}, {listed}."
    if unjudged:
        text += f" The judge gave no usable answer on {unjudged:,} of the {cohort}."
    return text + (f" Unusable replies left {unbuilt:,} more with no profile." if unbuilt else "")


def _only_by_judge(trait: CohortTrait) -> bool:
    return all(flag.judge for flag in trait.flags if CHECKS[flag.check].serious)


def notes(summary: AuditSummary) -> list[str]:
    skipped = (CHECKS[name] for name in summary.skipped)
    said = [f"“{check.label}” was not checked: it needs {check.needs}." for check in skipped]
    unusable = [user for user, made in summary.judgements.items() if made.unusable]
    invalid = max((row.invalid for row in summary.results), default=0) - len(unusable)
    if invalid > 0:
        replies = "reply was" if invalid == 1 else "replies were"
        said.append(f"{invalid:,} unusable {replies} left out of the checks.")
    unchecked = sum(bool(trait.unchecked) for trait in summary.traits)
    if flagged := unchecked - len(summary.unchecked):
        said.append(
            f"{flagged:,} of the flagged traits could not be checked against events either."
        )
    if summary.judge:
        read = len(summary.judgements) - len(unusable)
        said.append(
            f"The judge, {summary.judge}, read {read:,} of the {len(summary.users):,} profiles."
            + " Its verdicts are a model's, and can be mistaken." * bool(read)
        )
        if unusable:
            said.append(
                f"Its replies on {len(unusable):,} were unusable, so only the free checks cover "
                f"them (user {unusable[0]}: {summary.judgements[unusable[0]].unusable})."
            )
    elif unchecked:
        said.append("An audit with a language model as its judge can check more of them.")
    return said
