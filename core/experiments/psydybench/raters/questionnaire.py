"""What a rater is shown for one persona's day, and what it gives back."""

from dataclasses import dataclass, field
from typing import Protocol

from ....domain import Json
from ..norms import State


@dataclass(frozen=True, slots=True)
class StateQuestion:
    """One state's scale. `usual` and `usual_range` are the anchor, and None without it."""

    state: str
    low: float
    high: float
    usual: float | None = None
    usual_range: tuple[float, float] | None = None


@dataclass(frozen=True, slots=True)
class Questionnaire:
    """All that a rater sees. It has no memory of other days. `day_type` is empty unless shown."""

    persona: str
    day: int
    weekday: str
    narrative: str
    questions: tuple[StateQuestion, ...]
    day_type: str = ""


@dataclass(frozen=True, slots=True)
class Rating:
    """A number and a reason for each state, or none and why the reply was `invalid`."""

    values: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    invalid: str = ""
    calls: tuple[str, ...] = ()


class Rater(Protocol):
    def rate(self, questionnaire: Questionnaire, repeat: str) -> Rating:
        """`repeat` tells deliberate repeats of one questionnaire apart."""


def questions(persona: Json, asked: list[State], anchor: bool) -> tuple[StateQuestion, ...]:
    def question(state: State) -> StateQuestion:
        if not anchor:
            return StateQuestion(state.name, state.low, state.high)
        baseline = persona[f"baseline_{state.name}"]
        usual = round(baseline, 1)
        return StateQuestion(state.name, state.low, state.high, usual, state.usual_range(baseline))

    return tuple(map(question, asked))
