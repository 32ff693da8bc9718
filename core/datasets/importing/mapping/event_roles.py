"""The roles that the tables of an import declare."""

from dataclasses import replace

from ....domain import CONTENT_FIELDS
from ...tables import facts
from ...tables.names import USUAL
from ...tables.roles import Role
from ...tables.usual_roles import ITEM, ITEM_FIELDS, RATING, USER

EVENT_ROLES = ("user", "item", "rating", "time", "review")
# What a row says without a rating: how much, what was done, and whether it was chosen at all.
SIGNAL_ROLES = ("amount", "kind", "label")
# `item_key` is the column of a table of items that holds the item's id.
ROLES = (*EVENT_ROLES, *SIGNAL_ROLES, "item_key", *CONTENT_FIELDS)

TIME = Role("time", USUAL["time"], unlikely=facts.dates_no_event)
OF_EVENTS = (
    replace(USER, unlikely=facts.differs_in_every_row),
    replace(ITEM, facts=[facts.is_no_line_id]),
    replace(RATING, facts=[facts.is_no_average]),
    TIME,
    Role("review", USUAL["review"], [facts.is_text], facts.starts_empty),
    *map(Role, SIGNAL_ROLES),  # `signals` finds these by their values
    *ITEM_FIELDS,
)
ROLE_NAMED = {role.name: role for role in OF_EVENTS}
