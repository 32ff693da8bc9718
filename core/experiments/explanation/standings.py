"""Which of several agents did best for one user, over all of that user's test questions."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from ...domain import Decision, Instance
from ...domain.wording import listed
from ...tasks import fault, score


def who_did_best(instances: Sequence[Instance], decisions: Mapping[str, Sequence[Decision]]) -> str:
    """Name the best agent in a sentence. `decisions` has each one's answers, by its name."""
    results = {name: _result(instances, made) for name, made in decisions.items()}
    question = instances[0].question
    best = max(results.values()) if question.output == "set" else min(results.values())
    leaders = [name for name, result in results.items() if result == best]
    who = f"{listed(leaders)} did best"
    if len(leaders) == len(results):
        who = "all did equally well"
    size = len(question.candidates)
    if question.output == "set":
        real = question.picks * len(instances)
        guessed = question.picks / size
        how = f"finding {best / real:.0%} of the real choices where guessing finds {guessed:.0%}"
    elif question.output == "order":
        how = (
            f"ranking the real choice {best:g} on average, where guessing gives {(size + 1) / 2:g}"
        )
    else:
        how = f"typically missing a rating by {best:g}"
    return f"Over this user's {len(instances)} test questions, {who}, {how}."


def _result(instances: Sequence[Instance], decisions: Sequence[Decision]) -> float:
    """The real choices found, the real choice's mean place, or the mean error of the ratings."""
    pairs = list(zip(instances, decisions, strict=True))
    output = instances[0].question.output
    if output == "set":
        return sum(len(set(made.items) & set(asked.positives)) for asked, made in pairs)
    if output == "order":
        return round(fmean(_place(asked, made) for asked, made in pairs), 1)
    return round(fmean(score(asked, made)["rmse"] for asked, made in pairs), 2)


def _place(instance: Instance, decision: Decision) -> int:
    if fault(instance, decision):
        return len(instance.question.candidates)
    return decision.items.index(instance.positives[0]) + 1
