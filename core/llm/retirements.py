"""The dates on which providers stop serving their models."""

import csv
import re
from datetime import date
from functools import cache

from ..domain import DATA_DIR

_SNAPSHOT = re.compile(r"-\d{4}-?\d\d-?\d\d$")


def ending(model: str, listed: str = "") -> str:
    """Such as "ends on 2027-01-14", or '' if no end is known. A provider's `listed` date wins."""
    day = listed or _row(model).get("ends", "")
    if not day:
        return ""
    verb = "ended" if day <= date.today().isoformat() else "ends"
    return f"{verb} {'on' if day.count('-') == 2 else 'in'} {day}"


def retirement_warning(model: str) -> str:
    """A sentence for an estimate, or ''."""
    row = _row(model)
    return f"The model {model} {ending(model)}: consider {row['successor']}." if row else ""


def _row(model: str) -> dict[str, str]:
    """A dated snapshot ends with its model, unless it has a row of its own."""
    return _announced().get(model) or _announced().get(_SNAPSHOT.sub("", model), {})


@cache
def _announced() -> dict[str, dict[str, str]]:
    lines = (DATA_DIR / "retirements.csv").read_text(encoding="utf-8").splitlines()
    return {row["model"]: row for row in csv.DictReader(lines)}
