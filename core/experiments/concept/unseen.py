"""A catalogue from which some items have been taken, so that an engine meets them as new."""

from collections.abc import Collection, Sequence
from functools import cached_property

from ...domain import Catalogue, Item, ItemVectors


def identity(item: Item) -> str:
    """Give the key by which engines know an item, which is its title."""
    return item.title.casefold() or item.id


class Unseen:
    """A `Catalogue` without the items of these `identities`.

    They are in neither its sample nor its item vectors. So an engine cannot look one up by title,
    and no vector of theirs is in the mean for a word, a maker or a category that stands in for it.
    """

    def __init__(self, whole: Catalogue, identities: Collection[str]) -> None:
        self._whole = whole
        self._identities = frozenset(identities)
        self.description = whole.description
        self.fields = whole.fields
        self.scale = whole.scale
        self.mean_rating = whole.mean_rating
        self.top_categories = whole.top_categories
        self.has_times = whole.has_times
        self.has_reviews = whole.has_reviews
        self.lacks_item_vectors = whole.lacks_item_vectors
        self.one_person = whole.one_person

    @cached_property
    def sample(self) -> Sequence[Item]:
        return [item for item in self._whole.sample if identity(item) not in self._identities]

    def item_vectors(self) -> ItemVectors:
        return _Remaining(self._whole.item_vectors(), self._identities)


class _Remaining:
    def __init__(self, whole: ItemVectors, identities: Collection[str]) -> None:
        self._whole = whole
        titles = whole.titles
        self._rows = [n for n, title in enumerate(titles) if title.casefold() not in identities]
        self.titles = [titles[row] for row in self._rows]
        self.vectors = whole.vectors[self._rows]
        self.liking = whole.liking[self._rows]

    def item(self, row: int) -> Item:
        return self._whole.item(self._rows[row])
