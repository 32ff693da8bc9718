"""A language model as the rater: one call for each day, all states at once."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ....domain import InvalidReply, Json, TraitscopeError, choose
from ....llm import Model
from ....llm.schemas import record, sentence
from ..norms import label
from ..personas.templates import PLACEHOLDER, messages, phrases, quoted, template
from .questionnaire import Questionnaire, RaterReply, StateQuestion

PLACEHOLDERS = ("persona", "day", "narrative", "scales")
TOKENS_PER_STATE = 45
_REASON_CHARACTERS = 300
_SHORT_REASON_CHARACTERS = 60


@dataclass(frozen=True, slots=True)
class PromptedRater:
    """A `Rater` that fills in `template` and asks a model. `short` asks for brief reasons."""

    model: Model
    template: str
    temperature: float
    short: bool = False

    def rate(self, questionnaire: Questionnaire, repeat: str) -> RaterReply:
        """Ask the model to rate one day. A reply that stays unusable is returned as invalid."""
        system, user = rating_messages(self.template, questionnaire)
        longest = _SHORT_REASON_CHARACTERS if self.short else _REASON_CHARACTERS
        local = bool(self.model.address)
        answers = {q.state: _answer_schema(q, longest, local) for q in questionnaire.questions}
        try:
            answer = self.model.ask(
                purpose="rate",
                system=system,
                user=user,
                schema=record(**answers),
                read=partial(_read, questionnaire.questions),
                repeat=repeat,
                temperature=self.temperature,
                max_tokens=(longest + 60) * len(questionnaire.questions),
            )
        except InvalidReply as error:
            return RaterReply(invalid=error.reason, calls=error.calls)
        return RaterReply(*answer.value, calls=answer.calls)


def rating_prompt(variant: str = "standard") -> str:
    """Return the template of a shipped prompt variant, ready to edit."""
    advice = phrases("variants")[choose("prompt", variant, phrases("variants"))]["advice"]
    return f"{template('rating').rstrip()} {advice}".rstrip() + "\n"


def check_template(text: str) -> None:
    """Raise an error if a prompt has an unknown placeholder, or lacks a required one."""
    used = PLACEHOLDER.findall(text)
    if unknown := [name for name in used if name not in PLACEHOLDERS]:
        known = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS)
        raise TraitscopeError(
            f"The prompt has an unknown placeholder, {{{unknown[0]}}}. Use {known}."
        )
    for needed in ("narrative", "scales"):
        if needed not in used:
            raise TraitscopeError(f"The prompt needs the placeholder {{{needed}}}.")


def rating_messages(text: str, questionnaire: Questionnaire) -> tuple[str, str]:
    """Build the system and user messages. A template with no user part gets the shipped one."""
    kind = f" It was a {questionnaire.day_type} day for you." if questionnaire.day_type else ""
    values = {
        "persona": questionnaire.persona,
        "day": f"Today is day {questionnaire.day}, a {questionnaire.weekday}.{kind}",
        "narrative": quoted("diary", questionnaire.narrative),
        "scales": "\n".join(map(_scale, questionnaire.questions)),
    }
    system, user = messages(text, values)
    return system, user or messages(template("rating"), values)[1]


def _scale(question: StateQuestion) -> str:
    wording = phrases("states")[question.state]
    points = ", ".join(f"{n} = {text}" for n, text in enumerate(wording["labels"], 1))
    line = (
        f"- {question.state} ({label(question.state).lower()}), from {question.low:g} to "
        f"{question.high:g}. {wording['definition']}: {points}."
    )
    if question.usual_range:
        low, high = question.usual_range
        line += f" You are usually at {question.usual:.1f}, and between {low:.1f} and {high:.1f}."
    return line


def _answer_schema(question: StateQuestion, longest: int, enumerated: bool) -> Json:
    """Make the JSON schema of one state's reason and rating.

    Local servers enforce a list of numbers but not bounds, so for them every tenth of the scale is
    `enumerated`.
    """
    rating: Json = {"type": "number", "minimum": question.low, "maximum": question.high}
    if enumerated:
        tenths = range(round(10 * question.low), round(10 * question.high) + 1)
        rating = {"type": "number", "enum": [tenth / 10 for tenth in tenths]}
    return record(reason=sentence(longest), rating=rating)


def _read(asked: tuple[StateQuestion, ...], reply: Any) -> tuple[dict[str, float], dict[str, str]]:
    """Parse a reply into ratings and reasons. A missing or off-scale rating raises `ValueError`."""
    values = {}
    reasons = {}
    for question in asked:
        answer = reply.get(question.state)
        if not isinstance(answer, dict):
            answer = {"rating": answer}
        value = _number(answer.get("rating"))
        if value is None:
            raise ValueError(f"it has no rating for {question.state}")
        if not question.low <= value <= question.high:
            raise ValueError(
                f"{question.state} must be rated from {question.low:g} to {question.high:g}"
            )
        values[question.state] = value
        reasons[question.state] = str(answer.get("reason") or "")
    return values, reasons


def _number(value: Any) -> float | None:
    try:
        return None if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        return None
