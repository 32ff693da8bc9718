"""Adapting a request to a model, by reading the error with which it was rejected."""

import re
from dataclasses import replace

from ..reasoning import SLACK
from .protocol import Dialect, Request

_TOKENS = re.compile(r"max_(completion_|new_)?tokens|context (length|size|window)|tokens per min")
_TOO_MANY = re.compile(r"too large|at most|maximum|less than|exceed|range|greater|>")
_UNSUPPORTED = re.compile(
    r"unsupported|not supported|unknown|unrecogni[sz]ed|not permitted|instead"
)
_EFFORT = re.compile(r"effort|reasoning|thinking")
_FORMAT = re.compile(r"response_format|output_config|schema|json_object|structured.output|grammar")
_THIS_SCHEMA = re.compile(r"too (large|complex|many|deep|long)|exceeds|invalid schema|compil")
_SYSTEM = re.compile(r"\bsystem\b.{0,40}(support|allow)|(support|allow).{0,40}\bsystem\b")
_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_NEXT_EFFORT = {"none": "minimal", "minimal": "low"}


def simpler(dialect: Dialect, request: Request, complaint: str) -> Dialect | None:
    """Return a dialect without the parameter that the server's `complaint` is about.

    Returns None if the complaint is about nothing that a dialect can change.
    """
    text = complaint.lower()
    if dialect.temperature and "temperature" in text:
        return replace(dialect, temperature=False)
    if dialect.token_parameter in text and _UNSUPPORTED.search(text):
        return replace(dialect, token_parameter=_OTHER_NAME[dialect.token_parameter])
    headroom = request.headroom_in(dialect)
    if headroom and _TOKENS.search(text) and _TOO_MANY.search(text):
        return replace(dialect, most_room=_less_headroom(headroom))
    if dialect.effort and _EFFORT.search(text):
        if dialect.effort == "none" and dialect.thinking_off == "disabled":
            return replace(dialect, thinking_off="between_tools")
        return replace(dialect, effort=_NEXT_EFFORT.get(dialect.effort, ""))
    if dialect.format != "prompt" and _FORMAT.search(text):
        return replace(
            dialect, format="json_object" if dialect.format == "json_schema" else "prompt"
        )
    if dialect.system_role and _SYSTEM.search(text):
        return replace(dialect, system_role=False)
    return None


def is_about_one_schema(complaint: str) -> bool:
    """Say whether a complaint is about this particular schema, not schemas in general."""
    text = complaint.lower()
    return bool(_FORMAT.search(text) and _THIS_SCHEMA.search(text))


def _less_headroom(headroom: int) -> int:
    if headroom > 2000:
        return headroom // 3
    return SLACK if headroom > SLACK else 0
