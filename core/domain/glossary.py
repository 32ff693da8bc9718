"""The field's terms in plain words, for pages and reports."""

import json

from .shipped import DATA_DIR

GLOSSARY: dict[str, str] = json.loads((DATA_DIR / "glossary.json").read_text(encoding="utf-8"))

# The stored "verified" would read as "true of this person", which no experiment here shows.
_VERDICT_NAMES = {"verified": "moves decisions", "inconclusive": "unclear"}


def verdict_name(verdict: str) -> str:
    """What people read for an experiment's stored verdict."""
    return _VERDICT_NAMES.get(verdict, verdict)
