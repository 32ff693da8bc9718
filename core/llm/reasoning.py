"""Tokens for a model's reasoning: how many it is allowed, and how many it is likely to use.

Providers count reasoning against a reply's token limit, so each request gets some headroom on top
of what its answer needs.
"""

import re

from ..domain import EngineSpec
from .calls import Call, count_tokens
from .prices import Price
from .replies import after_thinking

SLACK = 300
"""The headroom, in tokens, for a model that does not reason."""
RETRY_HEADROOM = 24_000
"""The least headroom for asking again after reasoning used up the token limit."""

_USUAL_HEADROOM = 6000
_HIGH_HEADROOM = 16_000
_EXPECTED = {"none": 0, "low": 750, "high": 6000}
_USUALLY_EXPECTED = 1500
_NEVER_REASONS = re.compile(r"(chat)?gpt-[34]")


def headroom_for(spec: EngineSpec, price: Price | None) -> int:
    """Return the tokens that a model is allowed on top of its answer.

    A model that can reason keeps its headroom even at the effort `none`, which it may reject.
    """
    if not _may_reason(spec, price):
        return SLACK
    return _HIGH_HEADROOM if spec.reasoning == "high" else _USUAL_HEADROOM


def expected_thinking(spec: EngineSpec, price: Price | None) -> int:
    """Return the reasoning tokens that the high end of an estimate allows each call."""
    return _EXPECTED.get(spec.reasoning, _USUALLY_EXPECTED) if _may_reason(spec, price) else 0


def cut_off_by_thinking(call: Call) -> bool:
    """Say whether a reply hit its token limit with at least half its tokens spent on reasoning."""
    if call.stop != "length":
        return False
    answer_tokens = count_tokens(after_thinking(call.reply))
    return 2 * answer_tokens <= max(call.output_tokens, call.reasoning_tokens)


def _may_reason(spec: EngineSpec, price: Price | None) -> bool:
    if _NEVER_REASONS.match(spec.model):
        return False
    return price is None or price.reasons or spec.reasoning not in ("", "none")
