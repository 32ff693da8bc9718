"""Puts advice into the words of a page, which has controls where a command has options."""

from collections.abc import Mapping

from core.datasets.tables.options import NO_COLUMN
from core.domain import Advice, Remedy
from core.domain.wording import listed

CONTROLS = {
    "columns": "Columns",
    "scale": "Scale",
    "dates": "Order of dates",
    "decimal": "Decimal mark",
    "separator": "Separator",
    "encoding": "Encoding",
    "sheet": "Sheet",
    "order": "Order of rows",
    "split": "Split",
    "keep_all": "Keep rows that are no choice",
    "min_user_events": "Min. events per user",
    "min_item_events": "Min. events per item",
    "replace": "Replace",
}
# Leaving out one of these roles says something of the table, so its picker has an entry for that.
WITHOUT = {"user": "One person", "rank": "Row order"}
_ROLES = {"item_key": "Id in the item table", "brand": "Brand or author", "kind": "Kind of event"}


def role_label(role: str) -> str:
    """Name a role as its picker does."""
    return _ROLES.get(role, role.capitalize())


def for_page(advice: Advice) -> str:
    """Write advice so that its remedies name the page's controls."""
    remedies = (remedy.sentence(_instruction(remedy)) for remedy in advice.remedies)
    return " ".join([advice.text, *remedies])


def _instruction(remedy: Remedy) -> str:
    control = CONTROLS[remedy.option]
    if isinstance(remedy.value, Mapping):
        return f"choose {listed(_choice(role, name) for role, name in remedy.value.items())}"
    if remedy.value is True:
        return f"tick “{control}”"
    if remedy.value:
        return f"set “{control}” to {remedy.value}"
    return f"set “{control}”"


def _choice(role: str, column: str) -> str:
    role = role.rpartition(":")[2]
    entry = WITHOUT.get(role, "–") if column == NO_COLUMN else column
    return f"“{entry}” as the {role_label(role)}"
