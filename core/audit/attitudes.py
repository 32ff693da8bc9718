"""For or against, in wordings for which the embedded engine knows no phrase."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ..domain import DATA_DIR

_CLEAR_TONE = 0.25
_CLEAR_MARGIN = 0.04


def attitude(text: str, vectors: Callable[[Sequence[str]], np.ndarray]) -> int:
    """1, -1, or 0 if it is unclear: by VADER's tone, and failing that by the nearest example.

    `text` must not name the subject, as "horror" and "comedy" have tones of their own.
    """
    tone = _analyser().polarity_scores(text)["compound"]
    if abs(tone) >= _CLEAR_TONE:
        return 1 if tone > 0 else -1
    [own] = vectors([text])
    margin = float((vectors(_examples()["for"]) @ own).max())
    margin -= float((vectors(_examples()["against"]) @ own).max())
    return 0 if abs(margin) < _CLEAR_MARGIN else 1 if margin > 0 else -1


@cache
def _examples() -> dict[str, list[str]]:
    examples: dict[str, list[str]] = json.loads(
        (DATA_DIR / "audit" / "attitudes.json").read_text(encoding="utf-8")
    )
    return examples


@cache
def _analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
