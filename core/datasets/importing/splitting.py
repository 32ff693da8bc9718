"""Splits each user's history into training events and held-out ones."""

from datetime import UTC, datetime

import numpy as np

from ...domain import Fixable, Remedy
from ..report import ImportReport
from ..split import Split
from ..values.times import EARLIEST_DATE
from .mapping.table_plan import SplitPart

Events = dict[str, np.ndarray]


def held_out_marks(events: Events, split: Split, report: ImportReport) -> np.ndarray:
    """Mark the events that a date, a column or a file holds out. Both sides must have some."""
    if split.rule == "date":
        marks = np.asarray(events["time"] >= split.start)
    else:
        parts = events.pop("part")
        marks = np.asarray(parts == max(parts.max(), SplitPart.VALIDATION))
        if SplitPart.VALIDATION in parts and SplitPart.TEST in parts:
            report.remark(
                "The validation events count as training events, and the test is held out."
            )
    if marks.all() or not marks.any():
        lacking = "nothing to learn from" if marks.any() else "nothing to test on"
        raise Fixable(
            f"With {split.text}, there is {lacking}.{_period_text(events['time'], split)}",
            Remedy("split", "user", "To hold out each user's latest 20% instead"),
        )
    return marks


def repeats_training(events: Events, n_items: int) -> np.ndarray:
    """Mark the held-out events of an item that the same user has a training event for."""
    pairs = events["user"].astype(np.int64) * n_items + events["item"]
    held_out = events["held_out"]
    return np.asarray(held_out & np.isin(pairs, pairs[~held_out]))


def training_first(events: Events) -> None:
    """Put each user's training events before their held-out ones, keeping the order of each."""
    order = np.lexsort((events["held_out"], events["user"]))
    for name, values in events.items():
        events[name] = values[order]


def training_counts(events: Events, split: Split) -> np.ndarray:
    """Count each user's training events, which come first in their history."""
    counts = np.bincount(events["user"])
    if split.rule == "user":
        return counts * 4 // 5
    if split.rule == "none":
        return counts
    return np.bincount(events["user"][~events["held_out"]], minlength=len(counts))


def _period_text(times: np.ndarray, split: Split) -> str:
    if split.rule != "date":
        return ""
    if not np.nanmax(times, initial=0) >= EARLIEST_DATE:
        return " The log's times give an order of events, and no dates."
    first, last = (datetime.fromtimestamp(end, UTC) for end in (times.min(), times.max()))
    return f" The log runs from {first:%Y-%m-%d} to {last:%Y-%m-%d}."
