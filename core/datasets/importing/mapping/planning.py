"""Works out which tables hold the events and the items, and which column is which."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from ....domain import CONTENT_FIELDS, TraitscopeError
from ...formats.files import SourceFile
from ...formats.opening import FORMATS, open_tables
from ...formats.table import Hints, Table, key
from . import amazon, movielens
from .guessing import guess_events, guess_items, has_column, refuse_demographics, unused_dates
from .kinds import describes_event, is_about_people, is_catalogue, reads_as_title
from .one_person import ONE_PERSON, export_name, is_one_persons
from .table_plan import Plan, TableMapping

_TABLES = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".parquet", ".pq", ".inter", ".item"}
_TABLES |= {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# Found in a folder, these may as well be notes or settings.
_PERHAPS_TABLES = {".txt", ".dat", ".data", ".json"}
_ABOUT_USERS = ("users.dat", "u.user", ".user")
_NAMES_SHOWN = 12


def find_tables(files: list[SourceFile], hints: Hints) -> list[Table]:
    if release := movielens.movielens_tables(files, hints):
        return release
    tables: list[Table] = []
    problems = []
    for file in files:
        suffix = PurePosixPath(file.plain_name).suffix
        if file.plain_name.endswith(_ABOUT_USERS):
            continue
        if file.chosen or suffix in _TABLES:
            tables += open_tables(file, hints)
        elif suffix in _PERHAPS_TABLES and not file.plain_name.startswith(("readme", "licen")):
            try:
                tables += open_tables(file, hints)
            except TraitscopeError as error:
                if file.size > 100_000:  # too large for a note: a table that is broken
                    raise
                problems.append(error)
    if not tables:
        found = _listed([file.name for file in files])
        raise (
            problems[0]
            if problems
            else TraitscopeError(f"There is no table of events among {found}. Use {FORMATS}.")
        )
    return tables


def draft_plan(tables: list[Table], told: Mapping[str, str]) -> Plan:
    """The best guess, even if it lacks the user or the item: see `check_plan`."""
    guesses = [TableMapping(table, guess_events(table, told)) for table in tables]
    if not any(guess.is_log for guess in guesses) and not told.get("user"):
        for guess in guesses:
            guess.one_person = "user" in told or is_one_persons(guess.table, guess.columns)
    logs = [guess for guess in guesses if guess.is_log]
    if len({str(_shape(log)) for log in logs}) > 1:
        logs = [log for log in logs if not is_catalogue(log)] or logs
    best = max(logs or guesses, key=_merit)
    events = [log for log in logs if log is best or _belongs(log, best)] or [best]
    plan = Plan("Table", events, [])
    event_column = best.columns.get("item", ("",))[0]
    for guess in guesses:
        if guess not in events:
            columns = guess_items(guess.table, told, event_column)
            named = bool(told.get("item_key")) and has_column(guess.table, told["item_key"])
            fits = not is_about_people(guess) and (named or guess not in logs)
            if fits and "item_key" in columns and len(columns) > 1:
                plan.items.append(TableMapping(guess.table, columns))
            else:
                plan.others.append(guess.table)
    if any(name.endswith(":token") for name in best.table.columns):
        plan.format = "RecBole atomic files"
    if best.one_person:
        plan.format = export_name(best.table) or plan.format
    movielens.refine(plan)
    amazon.refine(plan, told)
    for mapping in events:
        _keep_item_fields(mapping, plan, told)
    for mapping in plan.items or events:
        text = mapping.columns.get("description")
        untitled = "title" not in plan.columns and not {"title", "description"} & set(told)
        if text and untitled and reads_as_title(mapping.table, text[0]):
            mapping.columns["title"] = mapping.columns.pop("description")
    plan.remarks += _remarks(plan, best, told)
    return plan


def _remarks(plan: Plan, best: TableMapping, told: Mapping[str, str]) -> Iterator[str]:
    for role, (name, *_) in best.columns.items():
        if role not in told and f"{name} (2)" in best.table.columns:
            yield f"Two columns are named '{name}'. The first was used; the other is '{name} (2)'."
    if not best.table.headed and "user" in best.columns and "user" not in told:
        roles = ", ".join(f"{role}={best.spelled(role)}" for role in best.columns)
        yield (
            f"{best.table.name} has no header, so its columns were taken as {roles}. If that is "
            "wrong, set --columns."
        )
    if best.one_person and "user" not in told:
        yield f"No column names a user, so all events are one person's, called '{ONE_PERSON}'."
    timeless = "time" not in best.columns and "time" not in told
    if timeless and (dated := unused_dates(best.table, best.columns)):
        yield (
            f"The column '{dated}' holds dates. If they are the events' times, set "
            f"--columns time={dated}."
        )
    if len(plan.events) > 1:
        names = _listed([mapping.table.name for mapping in plan.events])
        yield (f"The events of {names} were joined into one log.")
    if plan.others:
        yield (
            f"Not used: {_listed([table.name for table in plan.others])}. A table of items needs "
            "the item's id (--columns item_key=NAME) and a field such as the title."
        )


def check_plan(plan: Plan, told: Mapping[str, str]) -> None:
    tables = [*(mapping.table for mapping in (*plan.events, *plan.items)), *plan.others]
    for role, name in told.items():
        if name and not any(has_column(table, name) for table in tables):
            names = _listed([column for table in tables for column in table.columns], 40)
            raise TraitscopeError(f"There is no column '{name}' for the {role}. Columns: {names}.")
    for mapping in plan.events:
        table, columns = mapping.table, mapping.columns
        needed = ("item",) if mapping.one_person else ("user", "item")
        if missing := [role for role in needed if role not in columns]:
            option = ",".join(f"{role}={'NAME' if table.headed else 'NUMBER'}" for role in missing)
            found = (
                f"Its columns are {_listed(table.columns)}" if table.headed else "It has no header"
            )
            raise TraitscopeError(
                f"Can't tell which column of {table.name} holds the {' or the '.join(missing)}. "
                f"{found}. A log has one row for each event. Set --columns {option}."
            )
        if columns.get("user") == columns["item"]:
            raise TraitscopeError(f"'{columns['user'][0]}' can't be both the user and the item.")
        refuse_demographics(table, columns)


def _merit(mapping: TableMapping) -> tuple[object, ...]:
    columns, table = mapping.columns, mapping.table
    found = ("user" in columns) + ("item" in columns)
    size = table.file.size if table.file else 0
    return found, "user" in columns, table.headed, "rating" in columns, "time" in columns, size


def _belongs(mapping: TableMapping, best: TableMapping) -> bool:
    """Another part of the same log: named by the user, or laid out in the same way."""
    if mapping.table.headed != best.table.headed:
        return False
    file = mapping.table.file
    named = file is not None and file.chosen and file is not best.table.file
    return named or _shape(mapping) == _shape(best)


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
            plan.remarks.append(
                f"The column '{name}' seems to describe the event or the user, so it was not "
                f"taken as the item's {role}. To take it anyway, set --columns {role}={name}."
            )


def _listed(names: list[str], most: int = _NAMES_SHOWN) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name[:60] for name in names[:most]) + more
