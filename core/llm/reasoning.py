"""How many tokens a model is allowed, and expected, to spend on thinking."""

import re

from ..domain import EngineSpec
from .calls import Call, count_tokens
from .prices import Price
from .replies import after_thinking

SLACK = 300
"""Tokens allowed on top of the answer's own when the model does not think."""
ROOM = 6000
"""The same when it does: providers count thinking against the limit."""
RETRY_ROOM = 24_000
"""The least for the retry of a reply that its own thinking cut off."""

_HIGH_ROOM = 16_000
_EXPECTED = {"none": 0, "low": 750, "high": 6000}
_USUALLY_EXPECTED = 1500
_NEVER_REASONS = re.compile(r"(chat)?gpt-[34]")


def room_for(spec: EngineSpec, price: Price | None) -> int:
    """Even at the effort `none` a model that can reason keeps its room, since it may refuse."""
    if not _may_reason(spec, price):
        return SLACK
    return _HIGH_ROOM if spec.reasoning == "high" else ROOM


def expected_thinking(spec: EngineSpec, price: Price | None) -> int:
    """What the high end of an estimate allows each call."""
    return _EXPECTED.get(spec.reasoning, _USUALLY_EXPECTED) if _may_reason(spec, price) else 0


def cut_off_by_thinking(call: Call) -> bool:
    """Whether most of a truncated reply's tokens went on something other than the answer."""
    return call.stop == "length" and 2 * count_tokens(after_thinking(call.reply)) <= max(
        call.output_tokens, call.reasoning_tokens
    )


def _may_reason(spec: EngineSpec, price: Price | None) -> bool:
    if _NEVER_REASONS.match(spec.model):
        return False
    return price is None or price.reasons or spec.reasoning not in ("", "none")
