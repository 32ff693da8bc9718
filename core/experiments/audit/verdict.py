"""An audit's findings in a few sentences."""

from collections.abc import Sequence

from ...domain.wording import count, listed
from .results import CohortTrait


def verdict(
    traits: Sequence[CohortTrait], profiles: int, unbuilt: int, judge: str = "", unjudged: int = 0
) -> str:
    """Say how many profiles may be wrong, and how their traits fared.

    `unbuilt` counts the users who got no profile, and `unjudged` the profiles on which the judge
    gave no usable reply.
    """
    if profiles and not traits:
        return "Every profile is empty, so there is nothing to check. Do the items have any fields?"
    cohort = count(profiles, "profile")
    if affected := len({trait.user for trait in traits if trait.serious_flags}):
        verb = "says" if affected == 1 else "say"
        sentences = [f"{affected:,} of {cohort} {verb} something that may be wrong."]
    elif profiles:
        sentences = [f"Nothing was found wrong in {cohort}."]
    else:
        sentences = ["No profile was checked."]
    if traits:
        sentences.append(f"Of {count(len(traits), 'trait')}, {listed(_tally(traits, judge))}.")
    if unjudged:
        sentences.append(f"The judge gave no usable answer on {unjudged:,} of the {cohort}.")
    if unbuilt:
        sentences.append(f"Unusable replies left {unbuilt:,} more with no profile.")
    return " ".join(sentences)


def _tally(traits: Sequence[CohortTrait], judge: str) -> list[str]:
    """Count the traits by outcome, in phrases such as "3 look weak"."""
    serious = [trait for trait in traits if trait.serious_flags]
    weak = sum(bool(trait.flags) for trait in traits) - len(serious)
    unchecked = sum(bool(trait.unchecked) for trait in traits if not trait.flags)
    sound = len(traits) - len(serious) - weak - unchecked
    may_be_wrong = "may be wrong"
    if judge_only := sum(all(flag.judge for flag in trait.serious_flags) for trait in serious):
        may_be_wrong += f" ({judge_only:,} on a model's word alone: {judge})"
    outcomes = (
        (len(serious), may_be_wrong),
        (weak, "looks weak" if weak == 1 else "look weak"),
        (sound, "passes every check" if sound == 1 else "pass every check"),
        (unchecked, "could not be checked"),
    )
    return [f"{number:,} {words}" for number, words in outcomes if number]
