"""From a table's texts to typed events and items, counting all that is dropped or repaired."""

import re
from collections.abc import Iterator
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...domain import CONTENT_FIELDS, Fixable, Measure, Remedy
from ..formats import limits
from ..formats.table import Batch
from ..report import ImportReport, Tally
from ..tables.asking import columns_text
from ..tables.facts import YEAR
from ..tables.rows import TOTAL, are_floats, totals, without_point
from ..tables.shapes.reshaped import Reshaped
from ..texts import category_marks, read_categories, tidy_ids, tidy_text
from ..values.event_kinds import NOT_CHOSEN
from ..values.numbers import (
    MISSING,
    blank_to_null,
    check_one_scale,
    decimal_mark,
    read_amounts,
    read_numbers,
)
from ..values.times import Times
from .choices import RowFilter
from .mapping.one_person import ONE_PERSON
from .mapping.parts import parts_in
from .mapping.table_plan import TableMapping
from .namesakes import told_apart

_MISSING = pa.array(sorted(MISSING))
_NOTHING = pa.array(["", "[]"])
_FATES = {
    "rating": "a rating that is not a number; kept as unrated",
    "amount": "an amount that is not a number; kept without one",
    "time": "a time that is unreadable or impossible; placed first in the history",
    "price": "a price that is not a number; left empty",
    "year": "a year that can't be read; left empty",
}


class Cleaner:
    """Cleans the batches of one table. What holds for a whole column is learnt from its head.

    In a `netted` log, events have the `units` that they bought, and `returns` are collected.
    """

    def __init__(
        self,
        mapping: TableMapping,
        report: ImportReport,
        *,
        dates: str,
        decimal: str,
        keep_all: bool,
        measure: Measure | None,
        netted: bool = False,
    ) -> None:
        self._mapping = mapping
        self._table = mapping.table
        self._key = "item" if mapping.is_log else "item_key"
        self.tally = Tally(report, "events" if self._key == "item" else "items", self._table.name)
        self._item_tally = Tally(report, "items", self._table.name)
        self.rows = self.kept = self.unchosen = 0
        self.ratings: set[float] = set()  # the lowest and highest of each batch
        self._choices = RowFilter(mapping, decimal)
        self._netted = netted and not keep_all
        self.returns: list[pa.Table] = []
        self._keep_all = keep_all
        self._measure = measure
        self._read: dict[str, list[int]] = {role: [0, 0] for role in _FATES}
        self._failed: dict[str, str] = {}
        head = self._by_role(self._table.head(mapping.wanted))
        marks: dict[str, str] = {
            r: decimal_mark(head[r].unique().to_pylist())
            for r in ("rating", "amount", "price")
            if r in head
        }
        if "rating" in head:
            check_one_scale(head["rating"].unique().to_pylist(), self._where("rating"))
        anywhere = max(marks.values(), default="")
        self._decimals = {role: decimal or mark or anywhere for role, mark in marks.items()}
        self._pointed = {role for role in ("user", self._key) if self._check_ids(role, head)}
        if "time" in head:
            self._times = Times(self._where("time"), head["time"], dates, self._all_times)
        if "categories" in head:
            spaced = mapping.columns["categories"][0].endswith(":token_seq")
            self._marks = category_marks(head["categories"], spaced=spaced)

    def batches(self) -> Iterator[tuple[Batch, Batch]]:
        """Events and items; either may be empty. Ends with an error if most rows were of no use."""
        for batch in self._table.batches(self._mapping.wanted, self.tally):
            yield self.clean(batch)
        self.conclude()

    def clean(self, batch: Batch) -> tuple[Batch, Batch]:
        texts = self._by_role(batch)
        rejected = dict(self._choices.rejected(batch))
        if self._mapping.part_column:
            texts["part"] = batch[self._mapping.part_column]
        if self._netted:
            texts["units"] = pa.array(self._choices.units(batch, len(texts["item"])))
        if self._measure == "kind" and self._key == "item":
            ranks = self._choices.ranks(batch, len(texts["item"]))
            ranks[np.any([*rejected.values(), np.zeros(len(ranks))], axis=0)] = NOT_CHOSEN
            texts["rank"] = pa.array(ranks)
        elif "amount" in texts and (unplayed := self._choices.unplayed(batch)) is not None:
            texts["amount"] = pc.if_else(pa.array(unplayed), "0", texts["amount"])
        texts |= {
            role: self._ids(role, texts[role]) for role in ("user", self._key) if role in texts
        }
        if self._netted:
            self._collect_returns(texts)
        texts = self._identified(texts, totals(batch), {} if self._keep_all else rejected)
        if self._key != "item":
            return {}, self._items(texts)
        events: Batch = {role: texts[role] for role in ("user", "item", "units") if role in texts}
        if "part" in texts:
            events["part"] = pa.array(parts_in(texts["part"], self._mapping.part_column))
        elif self._mapping.part is not None:
            events["part"] = pa.array(np.full(len(texts["item"]), self._mapping.part, np.int8))
        for role in ("rating", "time", "review"):
            if role in texts:
                events[role] = self._value(role, texts, self.tally)
        if "rank" in texts:
            events["rating"] = texts["rank"]
            self._count_unknown_kinds(texts)
        elif "amount" in texts:
            events["rating"] = self._value("amount", texts, self.tally)
        elif "rating" in events:
            self.ratings |= set(pc.min_max(events["rating"]).as_py().values()) - {None}
        fields = [role for role in CONTENT_FIELDS if role in texts]
        if not fields:
            return events, {}
        roles = ["item", *fields]
        distinct = pa.table({role: texts[role] for role in roles}).group_by(
            roles, use_threads=False
        )
        rows = distinct.aggregate([])
        return events, self._items({role: rows[role].combine_chunks() for role in roles})

    def _by_role(self, batch: Batch) -> Batch:
        texts = {}
        for role, names in self._mapping.columns.items():
            parts = [batch[name] for name in names]
            if role == "time" and len(parts) == 2:
                days = pc.replace_substring_regex(parts[0], r"[ T]00:00:00(\.0+)?$", "")
                parts = [pc.binary_join_element_wise(days, parts[1], " ")]
            texts[role] = reduce(lambda a, b: pc.if_else(pc.is_in(a, _NOTHING), b, a), parts)
        if spare := self._mapping.spare_time:
            texts["time"] = pc.if_else(pc.equal(texts["time"], ""), batch[spare], texts["time"])
        if self._mapping.namesakes:
            texts[self._key] = told_apart(texts[self._key], batch, self._mapping)
        if self._mapping.one_person:
            texts["user"] = pa.repeat(ONE_PERSON, len(texts["item"]))
        return self._mapping.adjust(texts) if self._mapping.adjust else texts

    def _ids(self, role: str, texts: pa.Array) -> pa.Array:
        ids = tidy_ids(texts)
        longest = pc.max(pc.binary_length(ids)).as_py() or 0
        if longest > limits.ID_LENGTH:
            raise Fixable(
                f"The {self._where(role)} holds an id of {longest:,} bytes; the limit is "
                f"{limits.ID_LENGTH}.",
                Remedy.columns("If it is the wrong column"),
            )
        return without_point(ids) if role in self._pointed else ids

    def _collect_returns(self, texts: Batch) -> None:
        returned = pc.less(texts["units"], 0)
        if not returned.true_count:
            return
        rows = {role: texts[role].filter(returned) for role in ("user", "item")}
        rows["units"] = pc.negate(texts["units"].filter(returned))
        times = np.full(returned.true_count, np.nan)
        if "time" in texts:
            times = self._times.read(pc.utf8_trim_whitespace(texts["time"].filter(returned)))
        self.returns.append(pa.table(rows | {"time": times}))

    def _identified(
        self, texts: Batch, summed: np.ndarray, rejected: dict[str, np.ndarray]
    ) -> Batch:
        """Without the rows that lack an id, are totals or are `rejected`. Each counts once."""
        roles = [role for role in ("user", self._key) if role in texts]
        lacking = {role: pc.binary_length(texts[role]).to_numpy() == 0 for role in roles}
        before = self.rows
        self.rows = self.rows + len(texts[self._key])
        unwanted = np.logical_or.reduce(list(lacking.values()))
        blank = np.logical_and.reduce(list(lacking.values()))
        reasons = {"a blank row, or one with no id": blank}
        reasons |= {f"no {role}": lacking[role] & ~blank for role in roles}
        reasons[TOTAL] = summed & ~unwanted
        unwanted = summed | unwanted
        for reason, rows in rejected.items():
            reasons[reason] = rows & ~unwanted
            unwanted = rows | unwanted
            self.unchosen += int(reasons[reason].sum())
        self.kept += int((~unwanted).sum())
        if not unwanted.any():
            return texts
        row = "entry" if isinstance(self._table, Reshaped) else "data row"
        for reason, mask in reasons.items():
            self.tally.count("dropped", reason, mask.sum(), f"{row} {before + mask.argmax() + 1}")
        return {role: values.filter(~unwanted) for role, values in texts.items()}

    def _count_unknown_kinds(self, texts: Batch) -> None:
        unknown = pc.is_nan(texts["rank"])
        if unknown.true_count:
            reason = "a kind of event of unknown strength; kept without feedback"
            word = texts["kind"].filter(unknown)[0].as_py()[:40]
            self.tally.count("repaired", reason, unknown.true_count, f"'{word}' in a row")

    def _items(self, texts: Batch) -> Batch:
        items = {"id": texts[self._key]}
        for role in CONTENT_FIELDS:
            if role in texts:
                value = self._value(role, texts, self._item_tally)
                items[role] = blank_to_null(value) if value.type == pa.string() else value
        return items

    def _value(self, role: str, texts: Batch, tally: Tally) -> pa.Array:
        values = texts[role]

        def repaired(reason: str, mask: pa.Array, pattern: str = "") -> None:
            if mask.true_count:
                at = pc.index(mask, True).as_py()
                example = (
                    f"item '{texts[self._key][at]}': '{_excerpt(values[at].as_py(), pattern)}'"
                )
                user = f"user '{texts['user'][at]}', " if "user" in texts else ""
                tally.report.count("repaired", tally.table, reason, mask.true_count, user + example)

        if role == "categories":
            return read_categories(values, self._marks, repaired)
        if role not in _FATES:
            return tidy_text(values, role, repaired)
        numbers = self._numbers(role, pc.utf8_trim_whitespace(values))
        absent = np.isnan(numbers)
        self._read[role][0] += int((~absent).sum())
        if absent.any():
            empty = pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(values)), _MISSING)
            failed = pc.and_not(pa.array(absent), empty)
            repaired(_FATES[role], failed)
            if role in ("rating", "time"):
                repaired(f"no {role}; {_FATES[role].partition('; ')[2]}", empty)
            if failed.true_count:
                self._read[role][1] += failed.true_count
                self._failed.setdefault(role, values.filter(failed)[0].as_py()[:60])
        return pa.array(numbers, mask=absent)

    def _numbers(self, role: str, texts: pa.Array) -> np.ndarray:
        if role == "time":
            return self._times.read(texts)
        if role == "year":
            years = pc.struct_field(pc.extract_regex(texts, YEAR), "year")
            return years.cast(pa.float64()).to_numpy(zero_copy_only=False)
        mark = self._decimals[role]
        where = self._where(role)
        if role == "amount":
            return read_amounts(texts, mark, where)
        numbers = read_numbers(texts, mark, where, words=role == "rating")
        return np.where(np.abs(numbers) < limits.NUMBER, numbers, np.nan)

    def _check_ids(self, role: str, head: Batch) -> bool:
        """Warn of ids that a spreadsheet has rounded; say whether all were written as `12.0`."""
        if role not in head:
            return False
        ids = head[role].filter(pc.not_equal(head[role], ""))
        rounded = ids.filter(pc.match_substring_regex(ids, r"^\d[.,]\d+E\+\d\d$"))
        if len(rounded):
            self.tally.remark(
                f"The {self._where(role)} holds ids such as '{rounded[0]}'. A spreadsheet rounded "
                "them, so different ids may have become one. Export that column as text."
            )
        return are_floats(ids)

    def _all_times(self) -> Iterator[pa.Array]:
        name = self._mapping.columns["time"][0]
        for batch in self._table.batches([name], Tally(ImportReport(), "events", self._table.name)):
            yield batch[name]

    def conclude(self) -> None:
        """Refuse the table if most of its rows, ratings or times so far were unreadable."""
        if self.tally.n_unreadable > self.kept + self.unchosen:
            raise Fixable(
                f"Most rows of {self._table.name} can't be read: {self.tally.first_unreadable}. "
                "Check that texts and numbers with the separator in them are quoted.",
                Remedy("separator", when="If the separator was misread"),
            )
        for role in ("rating", "amount", "time"):
            read, failed = self._read[role]
            if failed > read:
                raise Fixable(
                    f"Most values in {self._where(role)} can't be read as {role}s, such as "
                    f"'{self._failed[role]}'. {columns_text(self._table)}",
                    Remedy.columns(f"If none of them holds the {role}", **{role: "none"}),
                )

    def _where(self, role: str) -> str:
        return f"column '{self._mapping.spelled(role)}' of {self._table.name}"


def _excerpt(text: str, pattern: str) -> str:
    """A few words of the text, from just before the fault."""
    found = re.search(pattern, text)
    start = max(found.start() - 20, 0) if found else 0
    shown = "".join(c if c.isprintable() else "�" for c in text[start : start + 50])
    before = "…" if start > 0 else ""
    after = "…" if len(text) > start + 50 else ""
    return f"{before}{shown}{after}"
