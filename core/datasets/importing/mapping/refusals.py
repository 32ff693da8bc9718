"""Plans that can't be carried out. A remedy names a column only where its values bear that out."""

from collections.abc import Mapping
from dataclasses import replace

from ....domain import Fixable, Remedy, TraitscopeError
from ...formats.table import key
from ...tables import facts, sample
from ...tables.asking import cannot_tell, if_so, no_such_column
from ...tables.names import ID_ENDING, OCCASION, is_demographic
from ...tables.shapes.reshaped import Reshaped
from .by_values import possible_ids, possible_ratings
from .guessing import has_column
from .one_person import is_crowded, is_one_persons, is_surely_user, possible_users
from .table_plan import Plan, TableMapping

_ONE_PERSONS = "If all rows are what one person chose"
_MOST_OFFERED = 2


def check_plan(plan: Plan, told: Mapping[str, str]) -> None:
    """Refuse a plan that can't be carried out, and say which option would mend it."""
    tables = [*(mapping.table for mapping in (*plan.events, *plan.items)), *plan.others]
    lists = [column for table in tables if isinstance(table, Reshaped) for column in table.lists]
    for role, name in told.items():
        if name and name not in lists and not any(has_column(table, name) for table in tables):
            raise no_such_column(tables, role, name)
    for mapping in plan.events:
        _check_events(mapping, told)


def _check_events(mapping: TableMapping, told: Mapping[str, str]) -> None:
    table = mapping.table
    columns = mapping.columns
    if isinstance(table, Reshaped) and table.doubt:
        raise table.doubt
    if "item" not in columns:
        raise _without_item(mapping)
    # Each of a table's lists is somebody's, so it is never taken for one person's unasked.
    alone = mapping.one_person and (not isinstance(table, Reshaped) or "user" in told)
    if "user" not in columns and not alone:
        raise _without_user(mapping)
    if columns.get("user") == columns["item"]:
        raise TraitscopeError(f"'{columns['user'][0]}' can't be both the user and the item.")
    for role, taken in columns.items():
        if found := next(filter(is_demographic, taken), None):
            raise TraitscopeError(
                f"'{found}' in {table.name} is demographic, so it can't be the {role}: "
                "demographics are never imported."
            )


def _without_item(mapping: TableMapping) -> Fixable:
    """Offer the likeliest items, each with the user if that is unknown too."""
    table = mapping.table
    names = possible_ids(mapping)
    names += mapping.columns.get("description", ())
    items = [name for name in names if len(sample.distinct(table, name)) > 1]
    if "user" in mapping.columns or mapping.one_person:
        missing = ["item"]
        offers = [{"item": name} for name in items]
    else:
        missing = ["user", "item"]
        offers = _users_and_items(mapping, names, items)
    remedies = [if_so(_with_rating(mapping, offer)) for offer in offers[:_MOST_OFFERED]]
    if missing == ["user", "item"] and items:
        alone = mapping.columns | {"item": (items[0],)}
        if not offers or is_one_persons(table, alone):
            when = f"{_ONE_PERSONS}, and '{items[0]}' holds the item"
            remedies.append(Remedy.columns(when, user="none", item=items[0]))
    unknown = Remedy.columns("If it has one row for each event")
    return cannot_tell(table, missing, *(remedies or [unknown]))


def _users_and_items(
    mapping: TableMapping, names: list[str], items: list[str]
) -> list[dict[str, str]]:
    """Users come back, and their rows often stand together. Failing that, they come first."""
    table = mapping.table
    users = [name for name in table.columns if name in names and not sample.is_unique(table, name)]
    users = [name for name in users if sample.comes_in_runs(table, name)] or users
    offers = []
    for user in users:
        others = [name for name in items if name != user]
        others = [name for name in others if not facts.is_fixed_for(table, user, name)]
        offers += [{"user": user, "item": item} for item in others[:1]]
    return offers


def _with_rating(mapping: TableMapping, offer: dict[str, str]) -> dict[str, str]:
    """Add the only column that could hold ratings, so that one command is enough."""
    columns = mapping.columns | {role: (name,) for role, name in offer.items()}
    ratings = [] if "rating" in columns else possible_ratings(replace(mapping, columns=columns))
    return offer | ({"rating": ratings[0]} if len(ratings) == 1 else {})


def _without_user(mapping: TableMapping) -> Fixable:
    table = mapping.table
    columns = mapping.columns
    found = possible_users(table, columns) if table.headed else []
    orders = [name for name in found if OCCASION.match(key(name)) and ID_ENDING.search(key(name))]
    # An order has one user.
    names = [
        name
        for name in found
        if name not in orders and not any(sample.variation(table, one, name)[1] for one in orders)
    ]
    if sure := next((name for name in names if is_surely_user(table, columns, name)), ""):
        return cannot_tell(table, ["user"], if_so({"user": sure}))
    if reason := _why_nobodys(mapping, orders, names):
        return cannot_tell(table, ["user"], reason=reason)
    remedies = [if_so({"user": name}) for name in names[:1]]
    return cannot_tell(table, ["user"], *remedies, Remedy.columns(_ONE_PERSONS, user="none"))


def _why_nobodys(mapping: TableMapping, orders: list[str], names: list[str]) -> str:
    """Say why no option would give a right import, if none would."""
    table = mapping.table
    roles = set(mapping.columns)
    if is_crowded(table, mapping.columns):
        return "Its ratings seem to be many people's, and profiles need to know whose each is."
    if any(map(is_demographic, table.columns)) and not names:
        return "It seems to be about several people, and profiles need to know whose each row is."
    if orders and not names and "time" not in roles:
        return f"Add the table that says whose each '{orders[0]}' is."
    if not {"time", "amount", "kind", "label"} & roles and {"categories", "description"} & roles:
        return "It seems to be a table of items: add the file of events."
    return ""
