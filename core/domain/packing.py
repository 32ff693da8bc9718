"""Compresses JSON to bytes, which is how profiles, policies and units are stored.

These are pure functions, so workers can compress their results before the main process stores them.
Arrow is loaded on first use, since listing runs reads nothing that is compressed.
"""

import json
from typing import Any

from .codec import json_text

_FORMAT = "zstd"
_LEVEL = 3


def pack(value: object) -> bytes:
    """Compress a dataclass, or plain dicts and lists, as JSON."""
    return pack_text(json_text(value))


def pack_text(text: bytes) -> bytes:
    """Compress JSON that is written already."""
    import pyarrow as pa

    return bytes(pa.Codec(_FORMAT, _LEVEL).compress(text, asbytes=True))


def unpack(stored: bytes | str) -> Any:
    """Read a stored body as plain dicts and lists. Raises `ValueError` if the bytes are damaged."""
    return json.loads(unpacked_text(stored))


def unpacked_text(stored: bytes | str) -> bytes:
    """Give a stored body's JSON. A `str` comes from one of the tables that are not packed."""
    if isinstance(stored, str):
        return stored.encode()
    import pyarrow as pa

    try:
        return bytes(pa.input_stream(pa.py_buffer(stored), compression=_FORMAT).read())
    except OSError as error:
        raise ValueError(str(error)) from error
