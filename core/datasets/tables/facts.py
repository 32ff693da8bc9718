"""General facts about roles, which a column's values must meet whatever its name says."""

import re

import numpy as np
import pyarrow.compute as pc

from ..formats.table import SourceTable, key
from ..values.times import CLOCK
from . import sample
from .names import NOUNS
from .roles import Columns

YEAR = r"(?:^|\D)(?P<year>1\d{3}|20\d\d)(?:\D|$)"
_CODE = r"^(\d+(\.0)?|[0-9a-fA-F-]{16,}|[A-Za-z_:#-]{0,8}\d{3,}\w*|B0[0-9A-Z]{8})$"
_NOUN = re.compile("|".join(sorted(NOUNS, key=len, reverse=True)))
_ANY_THING = ("", "item", "lineitem", "product", "prod", "article")
_ENOUGH = 5  # ids that recur, to show that a column is fixed for each


def is_text(table: SourceTable, name: str, columns: Columns) -> bool:
    """A review or a description is no number."""
    return not sample.is_numeric(table, name)


def has_years(table: SourceTable, name: str, columns: Columns) -> bool:
    """A flag such as `Published` is no year. Some value must hold one, once there are any."""
    return not len(sample.filled(table, name)) or sample.share(table, name, YEAR) > 0


def is_code(table: SourceTable, name: str, columns: Columns) -> bool:
    """Whether a column holds codes, such as `#1001` or `B00X4WHP5E`, and not words."""
    return sample.share(table, name, _CODE) > 0.9


def is_no_code(table: SourceTable, name: str, columns: Columns) -> bool:
    """A title is neither a code nor the item's id again, unless it is all that names the item."""
    if "item" not in columns and "user" in columns:
        return True
    values = sample.distinct(table, name)
    ids = sample.distinct(table, columns["item"][0]) if "item" in columns else None
    if values == ids and not sample.is_wordy(table, name):
        return False
    # A few films are named by numbers, so a few rows don't tell.
    return len(values) <= 3 or not is_code(table, name, columns)


def names_one_item(table: SourceTable, name: str, columns: Columns) -> bool:
    """A title belongs to one item: an album's name is no title for each of its tracks.

    A column that is named for the same kind of thing may repeat, as a shirt's does for its sizes.
    """
    if "item" not in columns:
        return True
    item = columns["item"][0]
    vague = key(name) == "name" and "user" in columns and _noun(item) == key(item)
    if not names_another_thing(name, item) and not (vague and sample.is_wordy(table, item)):
        return True
    return len(sample.distinct(table, name)) >= 0.8 * len(sample.distinct(table, item))


def is_finer(table: SourceTable, title: str, item: str) -> bool:
    """A title doesn't vary within its item. If a thing's name does, the item's column is wrong.

    That column then holds a group, such as the album of a track, or numbers an order's lines.
    """
    repeated, varying = sample.variation(table, item, title)
    if not _noun(title) or varying <= repeated / 2:
        return False
    titles, shared = sample.variation(table, title, item)
    return names_another_thing(item, title) or shared > titles / 2


def is_no_line_id(table: SourceTable, name: str, columns: Columns) -> bool:
    """An `item_id` that differs in every row, beside a `product_id` that recurs, is the line's."""
    if key(name) not in ("itemid", "lineitemid") or not differs_in_every_row(table, name, columns):
        return True
    products = filter(None, map(table.column, ("product_id", "sku")))
    return all(sample.is_unique(table, product) for product in products)


def names_another_thing(one: str, other: str) -> bool:
    """Whether two columns are named for different things, as `album` and `track_id` are."""
    nouns = {_noun(one), _noun(other)}
    return len(nouns) == 2 and nouns.isdisjoint(_ANY_THING)


def _noun(name: str) -> str:
    match = _NOUN.match(key(name))
    return match[0] if match else ""


def fills_gaps(table: SourceTable, title: str, item: str) -> bool:
    """Whether some items have a title and no id, as a shop's products without a SKU do."""
    lacking = pc.equal(sample.cells(table, item), "")
    titles = sample.cells(table, title)
    without_id = set(titles.filter(lacking).to_pylist()) - {""}
    # A title that has an id in other rows has only lost it in this one.
    return bool(without_id - set(titles.filter(pc.invert(lacking)).to_pylist()))


def is_no_average(table: SourceTable, name: str, columns: Columns) -> bool:
    """Fractions that never differ for an item are its average, and nobody's rating."""
    if "item" not in columns or not np.any(sample.numbers(table, name) * 2 % 1 > 0):
        return True
    return not is_fixed_for(table, columns["item"][0], name)


def is_fixed_for(table: SourceTable, owner: str, name: str) -> bool:
    """Whether each of the `owner` column's ids always has the same value in the named column."""
    repeated, varying = sample.variation(table, owner, name)
    return repeated >= _ENOUGH and not varying


def is_fixed(table: SourceTable, name: str, columns: Columns) -> bool:
    """Whether a column belongs to the user or to the item, and so not to the event."""
    owners = [columns[role][0] for role in ("user", "item") if role in columns]
    return any(is_fixed_for(table, owner, name) for owner in owners)


def differs_in_every_row(table: SourceTable, name: str, columns: Columns) -> bool:
    """Such a column is no user of a log, where people come back."""
    return len(sample.filled(table, name)) >= 2 * _ENOUGH and sample.is_unique(table, name)


def tells_nothing(table: SourceTable, name: str, columns: Columns) -> bool:
    """A column that has one value, or no number at all, is a poor rating, rank or score."""
    if len(sample.distinct(table, name)) < 2:
        return True
    return bool(np.isnan(sample.numbers(table, name)).all())


def dates_no_event(table: SourceTable, name: str, columns: Columns) -> bool:
    """The day of the export, of the item's release or of the user's joining is no event's time."""
    if len(sample.distinct(table, name)) < 2 or is_fixed(table, name, columns):
        return True
    return sample.share(table, name, rf"^{CLOCK}$|^\pL+$|^\d{{1,3}}$") > 0.9


def starts_empty(table: SourceTable, name: str, columns: Columns) -> bool:
    """A column with no value in its first rows is a poorer choice than one with values."""
    return not len(sample.filled(table, name))
