"""Whether rows are sorted by a column, and so not by time."""

import numpy as np
import pyarrow as pa

_TELLING = 8  # events
_STRAYS = 0.03  # the share of steps that may go the other way


def is_sorted(users: np.ndarray, values: np.ndarray) -> bool:
    """Whether the values only fall, or only rise, within each user. A user's rows are together."""
    known = ~np.isnan(values)
    users = users[known]
    values = values[known]
    same = users[1:] == users[:-1]
    falls = np.count_nonzero(same & (values[1:] < values[:-1]))
    rises = np.count_nonzero(same & (values[1:] > values[:-1]))
    if not falls + rises or min(falls, rises) > _STRAYS * (falls + rises):
        return False
    # One odd value at the end of a history is also a fall, but no evidence.
    starts = np.flatnonzero(np.concatenate([[True], ~same]))
    sizes = np.diff(starts, append=len(values))
    ends = (np.repeat(values[at], sizes) for at in (starts, starts + sizes - 1))
    return bool(min(np.count_nonzero(values != end) for end in ends) >= _TELLING)


def direction(times: np.ndarray) -> int:
    """1 if the times rise, -1 if they fall, and 0 if more than a few are out of order."""
    steps = np.diff(times[~np.isnan(times)])
    falls = np.count_nonzero(steps < 0)
    rises = np.count_nonzero(steps > 0)
    if min(falls, rises) >= _STRAYS * (falls + rises):
        return 0
    return 1 if rises > falls else -1


def is_sorted_within(ids: pa.Array, values: np.ndarray) -> bool:
    """Whether the values are sorted within each user, whose rows need not be together."""
    users = ids.dictionary_encode().indices.to_numpy()
    order = np.argsort(users, kind="stable")
    return is_sorted(users[order], values[order])
