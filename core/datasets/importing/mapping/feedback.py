"""Settles what a log's feedback is: ratings, or else amounts, or else kinds of event."""

import re
from collections.abc import Mapping

import pyarrow as pa

from ....domain import Scale
from ...formats.table import key
from ...tables import sample
from ...values.sorting import is_sorted_within
from . import signals
from .table_plan import Plan, TableMapping


def settle(plan: Plan, best: TableMapping, told: Mapping[str, str]) -> None:
    """Decide what the plan's feedback is. `best` is its main table of events."""
    roles = plan.columns
    if "rating" in roles:
        for mapping in plan.events:
            for name in mapping.columns.pop("amount", ()):
                if signals.measure_of(name) == "quantity":
                    mapping.checks[name] = "quantity"
        if _has_shelves(best):
            plan.scale = plan.scale or Scale(1.0, 5.0, 1.0)
    elif "amount" in roles:
        first = next(mapping for mapping in plan.events if "amount" in mapping.columns)
        name = first.columns["amount"][0]
        played = signals.event_kinds(first).owned_or_played
        measure = signals.measure_of(name, surely=played)
        plan.measure = measure or ("time" if played else "count")
        words = re.sub(r":float$|(?<=[a-z])(?=[A-Z])|_", " ", name).lower().strip()
        telling = measure or (first.table.headed and len(words) > 3 and "rating" not in words)
        plan.unit = words[:40] if telling and len(words) > 1 else "amount"
        plan.unit = "play time" if played and not measure else plan.unit
    elif "rating" not in told and any(
        m.checks or m.wished or {"kind", "label"} & set(m.columns) for m in plan.events
    ):
        plan.measure = "kind"
    if best.is_log and "time" not in roles:
        plan.sorted_by = next((name for name in _numbers(best) if _follows(best, name)), "")


def _has_shelves(mapping: TableMapping) -> bool:
    """Goodreads, where books get one to five stars and 0 is unrated."""
    shelved = {"isread", "exclusiveshelf", "shelf"} & set(map(key, mapping.table.columns))
    if not shelved or "rating" not in mapping.columns:
        return False
    return set(sample.distinct(mapping.table, mapping.columns["rating"][0])) <= set("012345")


def _numbers(mapping: TableMapping) -> list[str]:
    """Amounts and scores that are not the feedback, which is checked on the whole log.

    Other numbers that rise may well count time, unless a few of them are vast.
    """
    table = mapping.table
    names = [*mapping.free, *mapping.checks, *mapping.columns.get("price", ())]
    return [
        name
        for name in names
        if signals.measure_of(name)
        or re.search("rating|score|price", key(name))
        or (
            sample.is_numeric(table, name)
            and not key(name).endswith("id")
            and signals.is_heavy_tailed(table, name)
        )
    ]


def _follows(mapping: TableMapping, name: str) -> bool:
    values = sample.numbers(mapping.table, name)
    users = mapping.columns.get("user")
    ids = sample.cells(mapping.table, users[0]) if users else pa.repeat("", len(values))
    return is_sorted_within(ids, values)
