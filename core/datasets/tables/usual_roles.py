"""The roles that several kinds of table share."""

from . import facts
from .names import USUAL
from .roles import Role

USER = Role("user", USUAL["user"], nested=True)
ITEM = Role("item", USUAL["item"], unlikely=facts.starts_empty, nested=True)
RATING = Role("rating", USUAL["rating"], unlikely=facts.tells_nothing)
TITLE = Role("title", USUAL["title"], [facts.is_no_code, facts.names_one_item], facts.starts_empty)
ITEM_FIELDS = (
    TITLE,
    Role("categories", USUAL["categories"], unlikely=facts.starts_empty),
    Role("year", USUAL["year"], [facts.has_years], facts.starts_empty),
    Role("brand", USUAL["brand"], unlikely=facts.starts_empty),
    Role("price", USUAL["price"], unlikely=facts.starts_empty),
    Role("description", USUAL["description"], [facts.is_text], facts.starts_empty),
)
