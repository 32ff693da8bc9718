"""Keeping the answers out of what a rater reads: states' names, scores and the day's type."""

import re

_LEAK = re.compile(
    r"""\b(?:
        engagement | psych(?:ological(?:ly)?)?[\s_-]+safe(?:ty)? | creativity | team[\s_-]+trust
      | trust\s+(?:in|of)\s+(?:\w+\s+)?team | exhaustion | fatigue | flow
      | (?:low|typical|high)[\s"”'’-]+(?:type\s+)?day | day[\s_-]+type | baselines?
      | \d(?:\.\d+)?\s*(?:/|out\s+of)\s*(?:[4-7]|10)(?![/\d])
      | (?:scor(?:e[ds]?|ing)|rat(?:ed|ings?)|levels?|trust|safety)
        \W+(?:(?:of|at|is|was|a|an|it|around|about|near)\W+){0,3}\d(?:\.\d+)?(?![:\d])
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[.!?][\"”’'])\s+")


def sentences(text: str) -> list[str]:
    return [part for line in text.splitlines() for part in _SENTENCE_END.split(line) if part]


def without_leaks(text: str) -> tuple[str, int]:
    """The text less every sentence that gives an answer away, and how many those were."""
    if not _LEAK.search(text):
        return text, 0
    lines, removed = [], 0
    for line in text.splitlines():
        parts = sentences(line)
        kept = [part for part in parts if not _LEAK.search(part)]
        removed += len(parts) - len(kept)
        if kept or not parts:
            lines.append(" ".join(kept))
    return "\n".join(lines).strip(), removed
