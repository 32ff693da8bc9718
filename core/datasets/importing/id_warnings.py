"""Signs that a log's ids are not what they seem. Ids stay as written, so these only warn."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...domain import Advice, Remedy
from .histories import Histories

_BLANKS = pa.array(["NULL", "null", "\\N", "#N/A", "N/A", "NaN", "nan", "None", "undefined"])
_ENOUGH = 50
_SERIAL = r"(?i)^((order|row|invoice|line)\W*)?[!-~]*\d[!-~]*$"  # as opposed to a title


def id_warnings(histories: Histories) -> Iterator[Advice]:
    """Warn of ids that look mistaken, such as one that stands for no user."""
    for role, ids in (("user", histories.users), ("item", histories.items)):
        for position in pc.indices_nonzero(pc.is_in(ids, _BLANKS)).to_pylist():
            count = np.count_nonzero(histories.events[role] == position)
            yield Advice(
                f"The {role} '{ids[position]}' has {count:,} of the events. If that stands for no "
                f"{role}, empty those cells and import again: they now count as one {role}."
            )
    events = len(histories.events["item"])
    unshared = events >= _ENOUGH and len(histories.items) > 0.9 * events
    if unshared and len(histories.users) > 1 and _are_serial(histories.items):
        yield Advice.of(
            f"Nearly every event has an item of its own, such as '{histories.items[0]}'.",
            Remedy.columns("If these are order or row numbers"),
        )


def _are_serial(ids: pa.Array) -> bool:
    some = ids[:: len(ids) // 1_000 + 1]
    return bool(pc.match_substring_regex(some, _SERIAL).true_count > len(some) / 2)
