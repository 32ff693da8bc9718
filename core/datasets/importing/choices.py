"""Which rows are no choice, and how far each of the others went."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..formats.table import Batch, key
from ..tables import sample
from ..values.event_kinds import BOUGHT, CHOSEN, NOT_CHOSEN, PLAYED, EventKinds, usual_rank
from ..values.numbers import decimal_mark, each_distinct, read_amounts
from .mapping.signals import AUTOPLAY, measure_of
from .mapping.table_plan import TableMapping

NO_CHOICE = "no choice"
_SET = r"(?i)^\s*(1([.,]0+)?|true|yes|y|t)\s*$"
_UNSET = r"(?i)^\s*((-1|0)([.,]0+)?|false|no|n|f)\s*$"
_NEGATIVE = r"^\s*[-−(].*[1-9]|[1-9].*-\s*$"
_ZERO = r"^\s*0+([.,]0*)?\s*$"
_RETURN = r"(?i)return|refund|cancel|chargeback"
_STATUS = re.compile(r"status|state|result|outcome")
# For each kind of check, the cells that fail it, and why.
_FAULTS = {
    "quantity": (_NEGATIVE, "is negative, as for a return"),
    "money": (r"^\W?[-−(].*[1-9]", "is negative, as for a refund"),
    "undone": (_SET, "is set"),
    "invoice": (r"^\s*[Cc]\d+\s*$", "starts with C, as for a cancellation"),
    "trailer": (r"\S", "marks a trailer or the like"),
    "autoplay": (AUTOPLAY, "says that it played by itself"),
}


class RowFilter:
    """Finds the rows of a table that are no choice, such as returns, and ranks the others."""

    def __init__(self, mapping: TableMapping, decimal: str = "") -> None:
        self._decimal = decimal
        amounts = mapping.columns.get("amount", ())[:1]
        self._checks = {**mapping.checks, **dict.fromkeys(amounts, "quantity")}
        counted = [name for name, check in self._checks.items() if check == "quantity"]
        self._quantities = [name for name in counted if measure_of(name) == "quantity"]
        self._money = [name for name, check in self._checks.items() if check == "money"]
        self._mapping = mapping
        self._labels = mapping.columns.get("label", ())
        self._kind = mapping.spelled("kind")
        names = [
            *filter(None, [self._kind]),
            *(n for n, c in mapping.checks.items() if c == "kind"),
        ]
        self._kinds = {name: EventKinds(sample.distinct(mapping.table, name)) for name in names}

    def rejected(self, batch: Batch) -> Iterator[tuple[str, np.ndarray]]:
        """Each reason that a row is no choice, and the rows that it holds for."""
        for reason, rows in self._rejected(batch):
            yield f"{NO_CHOICE}: {reason}", rows

    def ranks(self, batch: Batch, size: int) -> np.ndarray:
        """Each row's place among the kinds of event: NaN for a word that is not known."""
        ranks = np.full(size, float(CHOSEN))
        if self._kind and self._kinds[self._kind].ranks:
            ranks = self._ranks(self._kind, batch)
        for name in self._labels:
            rank = usual_rank(key(name).removeprefix("is").removeprefix("has")) or CHOSEN
            ranks = np.where(_matching(batch[name], _SET), np.fmax(ranks, rank), ranks)
        return ranks

    def units(self, batch: Batch, size: int) -> np.ndarray:
        """How much each row bought: less than 0 for a return, and 0 for a view or the like.

        A row whose status is "returned" is the purchase itself, so it undoes no other.
        """
        mapping = self._mapping
        measured = self._quantities or self._money
        units = np.ones(size)
        if measured:
            texts = pc.utf8_trim_whitespace(batch[measured[0]])
            mark = self._decimal or decimal_mark(texts.unique().to_pylist()) or "."
            units = np.abs(read_amounts(texts, mark, measured[0]))
            units[np.isnan(units)] = 1
        returned = np.full(size, mapping.returned)
        for name, check in self._checks.items():
            if check in ("money", "invoice") or name in self._quantities:
                returned |= _matching(batch[name], _FAULTS[check][0])
        if self._kind and BOUGHT in self._kinds[self._kind].ranks:
            if not _STATUS.search(key(self._kind)):
                returned |= _matching(batch[self._kind], _RETURN)
            browsed = self._ranks(self._kind, batch) < BOUGHT
            units[browsed & ~returned] = 0
        return np.where(returned, -units, units)

    @property
    def counts_units(self) -> bool:
        """Whether the amount that is the table's feedback is also its number of units."""
        return bool(self._quantities) and self._quantities[0] in self._mapping.columns.get(
            "amount", ()
        )

    @property
    def may_show_returns(self) -> bool:
        """Whether any of the table's rows could be a return of another."""
        buys = bool(self._kind) and BOUGHT in self._kinds[self._kind].ranks
        signs = self._quantities or self._money or "invoice" in self._checks.values()
        return bool(buys or signs or self._mapping.returned)

    def unplayed(self, batch: Batch) -> np.ndarray | None:
        """The rows whose amount only holds a place: a game's purchase, beside its hours of play."""
        owned = self._kind and self._kinds[self._kind].owned_or_played
        return self._ranks(self._kind, batch) != PLAYED if owned else None

    def _rejected(self, batch: Batch) -> Iterator[tuple[str, np.ndarray]]:
        mapping = self._mapping
        if mapping.wished:
            rating = mapping.columns.get("rating")
            rated = _matching(batch[rating[0] if rating else mapping.wanted[0]], "[1-9]")
            yield "it is only on a list for later", ~(rated & bool(rating))
        if mapping.returned:
            yield "it is in a file of returns", np.ones(len(batch[mapping.wanted[0]]), bool)
        for name, kinds in self._kinds.items():
            for word in batch[name].unique().to_pylist():
                if kinds.rank(word) == NOT_CHOSEN:
                    rows = pc.equal(batch[name], word).to_numpy(zero_copy_only=False)
                    yield f"'{name}' is '{word.strip()[:40]}'", rows
        if self._labels:
            unset = np.all([_matching(batch[name], _UNSET) for name in self._labels], axis=0)
            named = " and ".join(f"'{name}'" for name in self._labels)
            yield f"{named} {'is' if len(self._labels) == 1 else 'are'} 0 or false", unset
        amounts = mapping.columns.get("amount", ())[:1]
        for name, check in self._checks.items():
            if check in _FAULTS:
                pattern, fault = _FAULTS[check]
                yield f"'{name}' {fault}", _matching(batch[name], pattern)
            elif check == "undone on":
                dated = sample.are_dates(batch[name])
                yield f"'{name}' has a date", dated.to_numpy(zero_copy_only=False)
        for name in amounts:
            # A game that is owned was chosen, though never played; a count of none was not.
            if measure_of(name) in ("count", "quantity") and not (self._kind or self._labels):
                yield f"'{name}' is 0", _matching(batch[name], _ZERO)

    def _ranks(self, name: str, batch: Batch) -> np.ndarray:
        rank = self._kinds[name].rank
        return each_distinct(batch[name], lambda word: np.nan if (r := rank(word)) is None else r)


def _matching(texts: pa.Array, pattern: str) -> np.ndarray:
    coded = texts.dictionary_encode()
    found = pc.match_substring_regex(coded.dictionary, pattern).to_numpy(zero_copy_only=False)
    return found[coded.indices.to_numpy()]
