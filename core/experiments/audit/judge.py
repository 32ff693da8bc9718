"""A model's second opinion on the checks that need understanding, added to the free checks'."""

from collections.abc import Sequence

from ...domain import Event, InvalidReply, Profile
from ...engines import Judge, Objection, Verdict
from ...llm import Answer
from .checks import CHECKS
from .results import CheckedTrait, Flag, Judgement

_UNSETTLED = "The judge could not tell from the user's events."

Opinion = Answer[dict[str, Verdict]] | InvalidReply | None


def opinion_of(judge: Judge, profile: Profile, history: Sequence[Event]) -> Opinion:
    """None if there is nothing to judge."""
    try:
        return judge.check(profile.traits, history) if profile.traits and history else None
    except InvalidReply as error:
        return error


def judged(
    judge: Judge, opinion: Opinion, traits: Sequence[CheckedTrait]
) -> tuple[list[CheckedTrait], Judgement | None]:
    """The traits with the judge's flags. It clears none: a trait's words might talk it round."""
    if opinion is None:
        return list(traits), None
    if isinstance(opinion, InvalidReply):
        return list(traits), Judgement(calls=tuple(opinion.calls), unusable=opinion.reason)
    marked = [_with(trait, opinion.value[trait.trait], judge.spec.name) for trait in traits]
    return marked, Judgement(calls=opinion.calls)


def _with(trait: CheckedTrait, verdict: Verdict, engine: str) -> CheckedTrait:
    flags = trait.flags + [_flag(objection, engine) for objection in verdict.objections]
    unchecked = _UNSETTLED if trait.unchecked and not verdict.settled else ""
    return trait.model_copy(update={"flags": flags, "unchecked": unchecked})


def _flag(objection: Objection, engine: str) -> Flag:
    reason = objection.reason
    if objection.opposite:
        reason += f" The profile also says “{objection.opposite.text}”"
    flag = CHECKS[objection.check].flag(reason, objection.items)
    return flag.model_copy(update={"judge": engine})
