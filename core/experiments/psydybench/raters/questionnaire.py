"""What a rater is shown for one persona's day, and what it gives back."""

from dataclasses import dataclass, field
from typing import Protocol

from ....domain import Json
from ..norms import State


@dataclass(frozen=True, slots=True)
class StateQuestion:
    """The request to rate one state on its scale.

    `usual` and `usual_range` are the anchor: the persona's baseline and normal range. They are None
    in a run without anchors.
    """

    state: str
    low: float
    high: float
    usual: float | None = None
    usual_range: tuple[float, float] | None = None


@dataclass(frozen=True, slots=True)
class Questionnaire:
    """All that a rater sees of one day. It has no memory of other days.

    `day_type` is empty unless the run shows it.
    """

    persona: str
    day: int
    weekday: str
    narrative: str
    questions: tuple[StateQuestion, ...]
    day_type: str = ""


@dataclass(frozen=True, slots=True)
class RaterReply:
    """A rating and a reason for each state. An unusable reply has none, and `invalid` says why."""

    values: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    invalid: str = ""
    calls: tuple[str, ...] = ()


class Rater(Protocol):
    """Rates a persona's states from the diary of one day."""

    def rate(self, questionnaire: Questionnaire, repeat: str) -> RaterReply:
        """Answer a questionnaire. `repeat` is a label that tells deliberate repeats apart."""


def questions(persona: Json, asked: list[State], anchor: bool) -> tuple[StateQuestion, ...]:
    """Make a question for each state `asked`. With `anchor`, it gives the persona's baseline."""

    def question(state: State) -> StateQuestion:
        if not anchor:
            return StateQuestion(state.name, state.low, state.high)
        baseline = persona[f"baseline_{state.name}"]
        usual = round(baseline, 1)
        return StateQuestion(state.name, state.low, state.high, usual, state.usual_range(baseline))

    return tuple(map(question, asked))
