"""The dates on which providers stop serving their models."""

import csv
import re
from datetime import date
from functools import cache

from ..domain import DATA_DIR

_SNAPSHOT = re.compile(r"-\d{4}-?\d\d-?\d\d$")


def retirement_text(model: str, listed: str = "") -> str:
    """Say when a model is retired, such as "ends on 2027-01-14", or return '' if that is unknown.

    A date that the provider has `listed` takes precedence over the shipped table.
    """
    day = listed or _row(model).get("ends", "")
    if not day:
        return ""
    verb = "ended" if day <= date.today().isoformat() else "ends"
    preposition = "on" if day.count("-") == 2 else "in"
    return f"{verb} {preposition} {day}"


def retirement_warning(model: str) -> str:
    """Write a sentence that warns of a model's retirement and names its successor, or ''."""
    row = _row(model)
    return (
        f"The model {model} {retirement_text(model)}: consider {row['successor']}." if row else ""
    )


def _row(model: str) -> dict[str, str]:
    """Find a model's row. A dated snapshot with no row of its own uses its model's."""
    return _announced().get(model) or _announced().get(_SNAPSHOT.sub("", model), {})


@cache
def _announced() -> dict[str, dict[str, str]]:
    lines = (DATA_DIR / "retirements.csv").read_text(encoding="utf-8").splitlines()
    return {row["model"]: row for row in csv.DictReader(lines)}
