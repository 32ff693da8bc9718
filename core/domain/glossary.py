"""The field's terms in plain words, for pages and reports."""

from .shipped import PACKAGE_DIR


def _read_glossary() -> dict[str, str]:
    """Read the terms and their meanings from the table in the manual's glossary."""
    page = (PACKAGE_DIR / "docs" / "glossary.md").read_text(encoding="utf-8")
    rows = [line.strip("| ").split(" | ") for line in page.splitlines() if line.startswith("| ")]
    return {row[0]: row[1] for row in rows[1:]}


GLOSSARY = _read_glossary()

# The stored "verified" would read as "true of this person", which no experiment here shows.
_VERDICT_NAMES = {"verified": "moves decisions", "inconclusive": "unclear"}


def verdict_name(verdict: str) -> str:
    """Return the display name of an experiment's stored verdict."""
    return _VERDICT_NAMES.get(verdict, verdict)
