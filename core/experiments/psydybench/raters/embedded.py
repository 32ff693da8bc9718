"""A rater with no model: it weighs the tone of the sentences that bear on each state.

It sees the questionnaire and nothing else. It knows no norm, no target and no indicator's value.
"""

import math
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from ....domain import rng_for
from ..personas.leaks import sentences
from ..personas.wording import phrases
from .questionnaire import Questionnaire, Rating, StateQuestion

SWING = 1 / 3
_OFF_TOPIC = 0.3  # the weight of a sentence that has none of the state's cues
_NOISE = 0.25  # at temperature 1, in the units of `_lean`
_DAY_TYPES = {"low": -1.0, "high": 1.0}
_HOUR = re.compile(r"^\W*\d{1,2}:\d\d\W*")

Evidence = list[tuple[float, str]]


@dataclass(frozen=True, slots=True)
class EmbeddedRater:
    """`swing` is the most that a day moves a rating, as a share of the scale.

    With `causes`, only that many of the strongest sentences count. `temperature` adds seeded noise.
    """

    temperature: float = 0.8
    swing: float = SWING
    causes: int | None = None

    def rate(self, questionnaire: Questionnaire, repeat: str) -> Rating:
        rng = rng_for("embedded rater", questionnaire.narrative, repeat)
        values, reasons = {}, {}
        for question in questionnaire.questions:
            evidence = _evidence(questionnaire.narrative, question.state, _OFF_TOPIC)[: self.causes]
            lean = _lean(evidence) + _sign(question.state) * _DAY_TYPES.get(
                questionnaire.day_type, 0
            )
            lean += rng.normal(0, _NOISE * self.temperature)
            move = self.swing * (question.high - question.low) * math.tanh(lean / 2)
            value = _usual(questionnaire.persona, question) + move
            values[question.state] = round(min(question.high, max(question.low, value)), 1)
            agreeing = (sentence for weight, sentence in evidence if weight * lean > 0)
            reasons[question.state] = next(agreeing, "Nothing in the diary stands out.")
        return Rating(values, reasons)


def _usual(persona: str, question: StateQuestion) -> float:
    """The anchor or, without one, the level that the portrait suggests."""
    if question.usual is not None:
        return question.usual
    lean = _lean(_evidence(persona, question.state, 0), damping=0.5)
    width = question.high - question.low
    return question.low + width / 2 + SWING * width * math.tanh(lean / 2)


def _evidence(text: str, state: str, off_topic: float) -> Evidence:
    """Each sentence's pull on the state, the strongest first."""
    sign = _sign(state)
    pulls = [
        (sign * tone * (1 if state in topics else off_topic), sentence)
        for sentence, tone, topics in _read(text)
    ]
    return sorted((pull for pull in pulls if pull[0]), key=lambda pull: -abs(pull[0]))


def _lean(evidence: Evidence, damping: float = 0.1) -> float:
    """How one-sided the evidence is, as a z score, so that a text's length does not matter.

    `damping` keeps a single faint sentence from counting as wholly one-sided.
    """
    return sum(pull for pull, _ in evidence) / math.hypot(damping, *(pull for pull, _ in evidence))


def _sign(state: str) -> int:
    return -1 if phrases("states")[state].get("unpleasant") else 1


@lru_cache(maxsize=64)
def _read(text: str) -> list[tuple[str, float, frozenset[str]]]:
    return [_read_sentence(_HOUR.sub("", sentence)) for sentence in sentences(text)]


@lru_cache(maxsize=8192)
def _read_sentence(sentence: str) -> tuple[str, float, frozenset[str]]:
    topics = frozenset(state for state, cues in _cues().items() if cues.search(sentence))
    return sentence, _analyser().polarity_scores(sentence)["compound"], topics


@cache
def _cues() -> dict[str, re.Pattern[str]]:
    return {
        state: re.compile(rf"\b(?:{'|'.join(entry['cues'])})", re.IGNORECASE)
        for state, entry in phrases("states").items()
    }


@cache
def _analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyser = SentimentIntensityAnalyzer()
    merged = analyser.lexicon | phrases("lexicon")
    analyser.lexicon = {word: valence for word, valence in merged.items() if valence}
    return analyser
