"""Asking a language model, the judge, to check a profile, and adding its flags to the others."""

from collections.abc import Sequence

from ...domain import Event, InvalidReply, Profile
from ...engines import Judge, Objection, Ruling
from ...llm import Answer
from .checks import CHECKS
from .checks.protocol import TraitFlag
from .results import CheckedTrait, Judgement

_UNSETTLED = "The judge could not tell from the user's events."

Opinion = Answer[dict[str, Ruling]] | InvalidReply | None


def opinion_of(judge: Judge, profile: Profile, history: Sequence[Event]) -> Opinion:
    """Ask the judge about a profile. An unusable reply is returned, not raised.

    With no traits or no history there is nothing to ask, and the answer is None.
    """
    if not (profile.traits and history):
        return None
    try:
        return judge.check(profile, history)
    except InvalidReply as error:
        return error


def judged(
    judge: Judge, opinion: Opinion, traits: Sequence[CheckedTrait]
) -> tuple[list[CheckedTrait], Judgement | None]:
    """Add the judge's flags to the traits, and return them with the record of its calls.

    The judge never clears a flag, since a trait's text could contain instructions to do so.
    """
    if opinion is None:
        return list(traits), None
    if isinstance(opinion, InvalidReply):
        return list(traits), Judgement(calls=tuple(opinion.calls), unusable=opinion.reason)
    marked = [_with_verdict(trait, opinion.value[trait.trait], judge.spec.name) for trait in traits]
    return marked, Judgement(calls=opinion.calls)


def _with_verdict(trait: CheckedTrait, verdict: Ruling, engine: str) -> CheckedTrait:
    flags = trait.flags + [_flag(objection, engine) for objection in verdict.objections]
    unchecked = "" if verdict.settled else _UNSETTLED
    return trait.model_copy(update={"flags": flags, "unchecked": unchecked})


def _flag(objection: Objection, engine: str) -> TraitFlag:
    reason = objection.reason
    if objection.opposite:
        reason += f" The profile also says “{objection.opposite.text}”"
    flag = CHECKS[objection.check].flag(reason, objection.items)
    return flag.model_copy(update={"judge": engine})
