"""From a model's complaint about a parameter to a dialect that it may accept."""

import re
from dataclasses import replace

from .protocol import Dialect

_TOKENS = re.compile(r"max_(completion_|new_)?tokens|context (length|size|window)")
_TOO_MANY = re.compile(r"too large|at most|maximum|less than|exceed|range|greater|>")
_UNSUPPORTED = re.compile(
    r"unsupported|not supported|unknown|unrecogni[sz]ed|not permitted|instead"
)
_FORMAT = re.compile(r"response_format|output_config|schema|json_object|structured.output|grammar")
_SYSTEM = re.compile(r"\bsystem\b.{0,40}(support|allow)|(support|allow).{0,40}\bsystem\b")
_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


def adapt(dialect: Dialect, complaint: str) -> Dialect | None:
    """The next dialect to try, or None if the complaint is about something else."""
    text = complaint.lower()
    if dialect.temperature and "temperature" in text:
        return replace(dialect, temperature=False)
    if dialect.token_parameter in text and _UNSUPPORTED.search(text):
        return replace(dialect, token_parameter=_OTHER_NAME[dialect.token_parameter])
    if dialect.room and _TOKENS.search(text) and _TOO_MANY.search(text):
        return replace(dialect, room=dialect.room // 3 if dialect.room > 2000 else 0)
    if dialect.format != "prompt" and _FORMAT.search(text):
        return replace(
            dialect, format="json_object" if dialect.format == "json_schema" else "prompt"
        )
    if dialect.system_role and _SYSTEM.search(text):
        return replace(dialect, system_role=False)
    return None
