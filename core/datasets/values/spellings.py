"""One spelling for each category and brand: `Drama`, `drama` and `Drama.` are one category."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from ..report import ImportReport

_QUOTES = str.maketrans("’‘“”", "''\"\"")


class Spellings:
    """Respells names as most items spell them. `counted` has each name and its number of items."""

    def __init__(self, what: str, counted: Iterable[tuple[str, int]], report: ImportReport) -> None:
        groups = defaultdict(list)
        for name, count in counted:
            groups[plain_spelling(name).casefold()].append((count, name))
        changes = {}
        for group in sorted(
            sorted(group, key=_rank) for group in groups.values() if len(group) > 1
        ):
            usual = group[0][1]
            for count, name in group[1:]:
                changes[name] = usual
                reason = f"a {what} that other items spell slightly differently"
                report.count("repaired", "items", reason, count, f"'{name}', now '{usual}'")
        self._rare = pa.array(changes, pa.string())
        self._usual = pa.array(changes.values(), pa.string())

    def apply(self, names: pa.Array) -> pa.Array:
        """`names` holds texts, or lists of them."""
        if not len(self._rare):
            return names
        if pa.types.is_string(names.type):
            return pc.coalesce(self._usual.take(pc.index_in(names, self._rare)), names)
        respelled = pa.ListArray.from_arrays(names.offsets, self.apply(names.values))
        if respelled.equals(names):
            return names
        return pa.array([list(dict.fromkeys(row)) for row in respelled.to_pylist()], names.type)


def plain_spelling(name: str) -> str:
    """Spell a name without the variations that typing gives it, such as a final full stop."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_QUOTES)
    return name.removesuffix(".")


def _rank(entry: tuple[int, str]) -> tuple[object, ...]:
    count, name = entry
    return -count, name != plain_spelling(name), name.isupper() or name.islower(), name
