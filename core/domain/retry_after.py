"""Reads the HTTP headers in which a server says how long to wait before a retry."""

import math
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds to wait, or None if no header gives a valid time.

    `retry-after-ms` holds milliseconds, and `retry-after` holds seconds or a date.
    """
    milliseconds = headers.get("retry-after-ms")
    text = headers.get("retry-after", "")
    try:
        if milliseconds:
            seconds = float(milliseconds) / 1000
        elif text[:1].isalpha():  # a date starts with the day's name
            seconds = parsedate_to_datetime(text).timestamp() - time.time()
        else:
            seconds = float(text)
    except ValueError:
        return None
    return max(0.0, seconds) if math.isfinite(seconds) else None
