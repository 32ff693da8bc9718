"""Plans that can't be carried out. Advice names a column only where its values bear that out."""

from collections.abc import Mapping

from ....domain import TraitscopeError
from ...report import names_text
from ...tables.names import is_demographic
from ...tables.shapes.reshaped import Reshaped
from .by_values import is_like_items, possible_ids
from .guessing import has_column
from .one_person import is_crowded, is_surely_user, possible_users
from .remarks import quoted, setting
from .table_plan import Plan, TableMapping


def check_plan(plan: Plan, told: Mapping[str, str]) -> None:
    """Refuse a plan that can't be carried out, and say which option would mend it."""
    tables = [*(mapping.table for mapping in (*plan.events, *plan.items)), *plan.others]
    for role, name in told.items():
        lists = [column for t in tables if isinstance(t, Reshaped) for column in t.lists]
        if name and name not in lists and not any(has_column(table, name) for table in tables):
            names = names_text([column for table in tables for column in table.columns], 40)
            shape = "".join(f" {t.remark}" for t in tables[:1] if isinstance(t, Reshaped))
            raise TraitscopeError(
                f"There is no column '{name}' for the {role}.{shape} Columns: {names}."
            )
    for mapping in plan.events:
        table = mapping.table
        columns = mapping.columns
        if isinstance(table, Reshaped) and table.doubt:
            raise table.doubt
        if isinstance(table, Reshaped) and "user" not in {*columns, *told}:
            raise TraitscopeError(_without_ids(mapping))
        if not mapping.is_log:
            raise TraitscopeError(_without_ids(mapping))
        if columns.get("user") == columns["item"]:
            raise TraitscopeError(f"'{columns['user'][0]}' can't be both the user and the item.")
        for role, taken in columns.items():
            if found := next(filter(is_demographic, taken), None):
                raise TraitscopeError(
                    f"'{found}' in {table.name} is demographic, so it can't be the {role}: "
                    "demographics are never imported."
                )


def _without_ids(mapping: TableMapping) -> str:
    table = mapping.table
    columns = mapping.columns
    needed = ("item",) if mapping.one_person else ("user", "item")
    missing = [role for role in needed if role not in columns]
    found = f"Its columns are {names_text(table.columns)}" if table.headed else "It has no header"
    opening = (
        f"Can't tell which column of {table.name} holds the {' or the '.join(missing)}. {found}."
    )
    if missing == ["user"] and table.headed:
        return f"{opening} {_user_advice(mapping)}"
    if names := possible_ids(mapping) if table.headed else []:
        if [name for name in names if is_like_items(mapping, name)] == names[:1]:
            others = f" Otherwise it could be {quoted(names[1:4])}." if names[1:] else ""
            advice = f"If '{names[0]}' names what was chosen, set {setting('item', names[0])}."
            return f"{opening} {advice}{others}"
        opening += f" By their values, the candidates are {quoted(names[:4], 'and')}."
    option = ",".join(f"{role}={'NAME' if table.headed else 'NUMBER'}" for role in missing)
    return f"{opening} If it has one row for each event, set --columns {option}."


def _user_advice(mapping: TableMapping) -> str:
    table = mapping.table
    columns = mapping.columns
    names = possible_users(table, columns)
    if sure := next((name for name in names if is_surely_user(table, columns, name)), ""):
        return f"If '{sure}' names the user, set {setting('user', sure)}."
    if is_crowded(table, columns):
        return "Its ratings seem to be many people's, and profiles need to know whose each is."
    if any(map(is_demographic, table.columns)) and not names:
        return "It seems to be about several people, and profiles need to know whose each row is."
    if not {"time", "amount", "kind", "label"} & set(columns) and {
        "categories",
        "description",
    } & set(columns):
        return "It seems to be a table of items: add the file of events."
    alone = "If all rows are what one person chose, set --columns user=none."
    if names:
        return f"If a column such as '{names[0]}' names the user, set --columns user=NAME. {alone}"
    return alone
