"""The field's terms in plain words, for pages and reports."""

import json

from .shipped import DATA_DIR

GLOSSARY: dict[str, str] = json.loads((DATA_DIR / "glossary.json").read_text(encoding="utf-8"))
