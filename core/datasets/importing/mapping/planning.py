"""Works out which tables hold the events and the items, and which column is which."""

from collections.abc import Mapping
from functools import cache

from ....domain import CONTENT_FIELDS, Advice, Remedy
from ...formats.table import SourceTable, key
from ...tables import sample
from ...tables.joins import joined
from ...tables.orders import with_orders
from ...tables.shapes.reshaped import Reshaped
from . import feedback, remarks
from .about import (
    describes_event,
    is_about_people,
    is_catalogue,
    is_of_other_things,
    is_of_returns,
    is_wish_list,
    lists_people,
    reads_as_title,
    unnamed_item_id,
)
from .guessing import guess_events, guess_items, has_column
from .layouts import apply_layout, is_export
from .one_person import is_one_persons
from .reshaping import reshape
from .table_plan import Plan, TableMapping


def draft_plan(tables: list[SourceTable], told: Mapping[str, str], *, scaled: bool = False) -> Plan:
    """Make the best guess at a plan, even one without a user or an item. See `check_plan`.

    `scaled` says that the user gave a scale, and so that the log has ratings.
    """
    guesses = _guesses(_laid_out(tables, told), told, scaled)
    logs = _logs(guesses)
    best = max(logs or guesses, key=_merit)
    events = [log for log in logs if log is best or _belongs(log, best)] or [best]
    plan = Plan("Table", events, [])
    for guess in guesses:
        if guess in events:
            guess.returned = guess is not best and is_of_returns(guess)
        elif items := _as_items(guess, best, told, is_log=guess in logs):
            plan.items.append(items)
        else:
            plan.others.append(guess.table)
    apply_layout(plan, told)
    _qualify_titles(plan)
    for mapping in events:
        _keep_item_fields(mapping, plan, told)
    _title_from_description(plan, told)
    feedback.settle(plan, best, told)
    plan.remarks += remarks.on_layout(plan, best, told)
    if not plan.format.startswith(("Amazon", "MovieLens")):
        plan.remarks += remarks.on_rivals(plan, best, told)
    return plan


def _laid_out(tables: list[SourceTable], told: Mapping[str, str]) -> list[SourceTable]:
    """The tables that have rows, joined where they share a key, with each order's lines filled."""
    tables = list(filter(sample.has_rows, tables)) or tables
    if any(map(is_export, tables)):
        return tables
    return [with_orders(table, told) for table in joined(tables, told)]


def _logs(guesses: list[TableMapping]) -> list[TableMapping]:
    """The tables that may hold events. Among unlike ones, that of the items is none."""
    logs = [guess for guess in guesses if guess.is_log]
    logs = [log for log in logs if not lists_people(log)] or logs
    alike = len({str(_shape(log)) for log in logs}) == 1 and all(log.table.headed for log in logs)
    return logs if alike else [log for log in logs if not is_catalogue(log)] or logs


def _as_items(
    guess: TableMapping, events: TableMapping, told: Mapping[str, str], *, is_log: bool
) -> TableMapping | None:
    """Take a table as that of the items, if it has their ids and says something of them."""
    table = guess.table
    named = bool(told.get("item_key")) and has_column(table, told["item_key"])
    if is_about_people(guess) or is_export(table):
        return None
    # An export's other files are lists of the same kind, and never a catalogue.
    if not named and (is_log or is_export(events.table)):
        return None
    columns = guess_items(table, told, events)
    if "item_key" not in columns or len(columns) < 2:
        return None
    if not named and is_of_other_things(columns["item_key"][0], events.spelled("item")):
        return None
    return TableMapping(table, columns)


def _title_from_description(plan: Plan, told: Mapping[str, str]) -> None:
    """Where no column holds titles, short descriptions serve as them."""
    for mapping in plan.items or plan.events:
        text = mapping.columns.get("description")
        untitled = "title" not in plan.columns and not {"title", "description"} & set(told)
        if text and untitled and reads_as_title(mapping.table, text[0]):
            mapping.columns["title"] = mapping.columns.pop("description")


def _guesses(
    tables: list[SourceTable], told: Mapping[str, str], scaled: bool
) -> list[TableMapping]:
    """Each table as if it held events."""

    @cache
    def guess(table: SourceTable) -> TableMapping:
        given = dict(told)
        if isinstance(table, Reshaped):
            # A list that is named as the item has become the entries of one.
            settled = {"item": table.roles["item"]} if given.get("item") in table.lists else {}
            given = {role: name for role, name in table.roles.items() if name} | given | settled
        mapping = guess_events(table, given, scaled=scaled)
        mapping.wished = is_wish_list(mapping)
        return mapping

    exported = any(map(is_export, tables))
    shaped = tables if exported else reshape(tables, told, lambda table: guess(table).is_log)
    guesses = [guess(table) for table in shaped]
    if not any(guess.is_log for guess in guesses) and not told.get("user"):
        for one in guesses:
            if is_export(one.table) == exported:
                one.one_person = "user" in told or is_one_persons(one.table, one.columns)
        people = [one for one in guesses if one.one_person and one.is_log]
        # Beside one person's history, a table with no sign of events is that of the items.
        histories = [one for one in people if {"rating", "time", "amount"} & set(one.columns)]
        if len(people) > 1 and not exported and (histories or "user" not in told):
            for one in people:
                one.one_person = one in histories
    return guesses


def _qualify_titles(plan: Plan) -> None:
    """Where titles are the ids, note the columns that could tell two items of one title apart."""
    for mapping in (*plan.events, *plan.items):
        columns = mapping.columns
        if "title" in columns and columns["title"] == columns.get("item", columns.get("item_key")):
            roles = [role for role in ("year", "brand") if role in columns]
            roles = [r for r in roles if not (mapping.is_log and describes_event(mapping, r))]
            mapping.qualifiers = {role: columns[role][0] for role in roles}
            if mapping.is_log and not roles and (code := unnamed_item_id(mapping)):
                mapping.qualifiers = {"id": code}


def _merit(mapping: TableMapping) -> tuple[object, ...]:
    columns = mapping.columns
    table = mapping.table
    found = ("user" in columns or mapping.one_person) + ("item" in columns)
    size = table.file.size if table.file else 0
    marks = (
        "user" in columns,
        not (mapping.wished or is_of_returns(mapping)),
        table.headed,
        "rating" in columns,
    )
    return found, *marks, "time" in columns, size


def _belongs(mapping: TableMapping, best: TableMapping) -> bool:
    """Another part of the same log: named by the user, or laid out in the same way."""
    if mapping.table.headed != best.table.headed:
        return False
    file = mapping.table.file
    named = file is not None and file.chosen and file is not best.table.file
    if is_of_returns(mapping):
        return True
    return named or is_export(mapping.table) or _shape(mapping) == _shape(best)


def _shape(mapping: TableMapping) -> dict[str, str]:
    return {role: key(mapping.spelled(role)) for role in ("user", "item", "rating", "time")}


def _keep_item_fields(mapping: TableMapping, plan: Plan, told: Mapping[str, str]) -> None:
    """In a table of events, keep only those guessed item fields that are about the item."""
    columns = mapping.columns
    for role in CONTENT_FIELDS:
        if role not in columns or "item" not in columns:
            continue
        name = columns[role][0]
        rivals = [items for items in plan.items if role in items.columns]
        if role in told and not any(has_column(items.table, told[role]) for items in rivals):
            for items in rivals:
                del items.columns[role]
        elif rivals:
            del columns[role]
        elif describes_event(mapping, role):
            del columns[role]
            if role == "title" and sample.is_wordy(mapping.table, columns["item"][0]):
                columns[role] = columns["item"]
            text = (
                f"The column '{name}' seems to describe the event or the user, so it was not "
                f"taken as the item's {role}."
            )
            plan.remarks.append(
                Advice.of(text, Remedy.columns("To take it anyway", **{role: name}))
            )
