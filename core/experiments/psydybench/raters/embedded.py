"""The rater that needs no model: it weighs the sentiment of the sentences about each state.

It sees the questionnaire and nothing else. It knows no norm, no target and no indicator's value.
"""

import math
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from ....domain import rng_for
from ..personas.templates import phrases
from ..personas.texts import sentences
from .questionnaire import Questionnaire, RaterReply, StateQuestion

SWING = 1 / 3
_OFF_TOPIC = 0.3  # the weight of a sentence that has none of the state's cues
_NOISE = 0.25  # at temperature 1, in the units of `_lean`
_DAY_TYPES = {"low": -1.0, "high": 1.0}
_HOUR = re.compile(r"^\W*\d{1,2}:\d\d\W*")

Evidence = list[tuple[float, str]]  # sentences, each after its signed weight


@dataclass(frozen=True, slots=True)
class EmbeddedRater:
    """A `Rater` that moves each state from its usual level by the diary's sentiment.

    `swing` is the most that a day moves a rating, as a share of the scale. With `causes`, only that
    many of the strongest sentences count. `temperature` adds seeded noise.
    """

    temperature: float = 0.8
    swing: float = SWING
    causes: int | None = None

    def rate(self, questionnaire: Questionnaire, repeat: str) -> RaterReply:
        """Rate one day. Each reason is the strongest sentence that agrees with the rating."""
        rng = rng_for("embedded rater", questionnaire.narrative, repeat)
        day_type_lean = _DAY_TYPES.get(questionnaire.day_type, 0)
        values = {}
        reasons = {}
        for question in questionnaire.questions:
            evidence = _evidence(questionnaire.narrative, question.state, _OFF_TOPIC)[: self.causes]
            lean = _lean(evidence) + _sign(question.state) * day_type_lean
            lean += rng.normal(0, _NOISE * self.temperature)
            move = self.swing * (question.high - question.low) * math.tanh(lean / 2)
            value = _usual(questionnaire.persona, question) + move
            values[question.state] = round(min(question.high, max(question.low, value)), 1)
            agreeing = (sentence for weight, sentence in evidence if weight * lean > 0)
            reasons[question.state] = next(agreeing, "Nothing in the diary stands out.")
        return RaterReply(values, reasons)


def _usual(persona: str, question: StateQuestion) -> float:
    """Return the state's usual level: the anchor or, without one, what the portrait suggests."""
    if question.usual is not None:
        return question.usual
    lean = _lean(_evidence(persona, question.state, 0), damping=0.5)
    width = question.high - question.low
    return question.low + width / 2 + SWING * width * math.tanh(lean / 2)


def _evidence(text: str, state: str, off_topic: float) -> Evidence:
    """Weigh each sentence's sentiment for a state, and list them with the strongest first."""
    sign = _sign(state)
    weighted = [
        (sign * tone * (1 if state in topics else off_topic), sentence)
        for sentence, tone, topics in _read(text)
    ]
    return sorted((pair for pair in weighted if pair[0]), key=lambda pair: -abs(pair[0]))


def _lean(evidence: Evidence, damping: float = 0.1) -> float:
    """Measure how one-sided the evidence is, as a z score, so that text length does not matter.

    `damping` keeps a single faint sentence from counting as wholly one-sided.
    """
    weights = [weight for weight, _ in evidence]
    return sum(weights) / math.hypot(damping, *weights)


def _sign(state: str) -> int:
    """Return -1 for a state that a good day lowers, such as fatigue, and 1 for the others."""
    return -1 if phrases("states")[state].get("unpleasant") else 1


@lru_cache(maxsize=64)
def _read(text: str) -> list[tuple[str, float, frozenset[str]]]:
    return [_read_sentence(_HOUR.sub("", sentence)) for sentence in sentences(text)]


@lru_cache(maxsize=8192)
def _read_sentence(sentence: str) -> tuple[str, float, frozenset[str]]:
    """Return the sentence, its sentiment from -1 to 1, and the states that it mentions."""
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
