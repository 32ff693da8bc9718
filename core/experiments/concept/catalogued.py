"""A new item in the dataset's own terms, and what its author should know of that."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ...datasets import Dataset
from ...domain import Item, Unavailable
from ...domain.wording import listed
from ...reading.vocabulary import name_key
from .rivals import given_fields
from .spec import NewItem
from .unseen import identity


def as_catalogued(new: NewItem, dataset: Dataset, fields: Collection[str]) -> Item:
    """Spell an item's categories as the dataset does. It must have one of the visible `fields`."""
    spellings = _spellings(dataset)
    categories = (spellings.get(name_key(name) or name, name) for name in new.categories)
    item = replace(new.as_item(), categories=tuple(dict.fromkeys(categories)))
    if not set(given_fields(item)) & set(fields):
        shown = f"only {listed(fields)}" if fields else "nothing"
        raise Unavailable(
            f"Agents are shown {shown} of the items of '{dataset.name}', so they would know "
            f"nothing of '{new.title}'."
        )
    return item


def twins(items: Sequence[NewItem], dataset: Dataset) -> set[str]:
    """Find the new items that an engine would take for real ones, and give their identities."""
    known = {*map(str.casefold, dataset.item_vectors().titles), *map(identity, dataset.sample)}
    return known.intersection(identity(new.as_item()) for new in items)


def remarks(items: Sequence[NewItem], dataset: Dataset, fields: Collection[str]) -> Iterator[str]:
    """Note the fields that agents are not shown, unknown categories, and items the log has."""
    given = dict.fromkeys(name for new in items for name in given_fields(new.as_item()))
    if hidden := [name for name in given if name not in fields]:
        yield f"Not shown to the agents, since the rivals show none: {listed(hidden)}."
    if "categories" in fields:
        spellings = _spellings(dataset)
        named = dict.fromkeys(name for new in items for name in new.categories)
        if unknown := [name for name in named if (name_key(name) or name) not in spellings]:
            yield (
                f"No real item is in {listed(unknown, 'or')}, so few profiles can speak of that. "
                f"The largest categories are {listed(dataset.top_categories[:8])}."
            )
    same = twins(items, dataset)
    titles = dict.fromkeys(f"“{new.title}”" for new in items if identity(new.as_item()) in same)
    if titles:
        yield (
            f"The log already has {listed(titles)}. It was treated as new, and users who have it "
            "in their training events were left out."
        )


def _spellings(dataset: Dataset) -> dict[object, str]:
    names = {*dataset.top_categories, *(n for item in dataset.sample for n in item.categories)}
    return {name_key(name) or name: name for name in sorted(names)}
