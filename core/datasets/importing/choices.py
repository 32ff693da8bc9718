"""Which rows are no choice, and how far each of the others went."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..formats.table import Batch, key
from ..tables import sample
from ..values.event_kinds import CHOSEN, NOT_CHOSEN, PLAYED, EventKinds, usual_rank
from ..values.numbers import each_distinct
from .mapping.signals import AUTOPLAY, measure_of
from .mapping.table_plan import TableMapping

NO_CHOICE = "no choice"
_SET = r"(?i)^\s*(1([.,]0+)?|true|yes|y|t)\s*$"
_UNSET = r"(?i)^\s*((-1|0)([.,]0+)?|false|no|n|f)\s*$"
_NEGATIVE = r"^\s*[-−(].*[1-9]|[1-9].*-\s*$"
_ZERO = r"^\s*0+([.,]0*)?\s*$"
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

    def __init__(self, mapping: TableMapping) -> None:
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
        for name, check in (mapping.checks | dict.fromkeys(amounts, "quantity")).items():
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
