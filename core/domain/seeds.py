"""Seeds and keys derived from names, so that results never depend on order or process."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np


_as_json = json.JSONEncoder(sort_keys=True, default=str, check_circular=False).encode
_string_as_json: Callable[[Any], str] = json.encoder.encode_basestring_ascii


def digest(*parts: object) -> str:
    """Hash JSON-like values to a 20-character key that is the same in every process."""
    try:  # most are all text, for which this is the same JSON in a third of the time
        text = f"[{', '.join(map(_string_as_json, parts))}]"
    except TypeError:
        text = _as_json(parts)
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()


def derive_seed(*parts: object) -> int:
    """Hash JSON-like values to a non-negative 60-bit seed."""
    return int(digest(*parts)[:15], 16)


def rng_for(*parts: object) -> np.random.Generator:
    """Return a random generator seeded by `parts`, as in `rng_for(seed, user, task, run)`."""
    import numpy as np  # here, so that a command that draws nothing starts without it

    return np.random.default_rng(derive_seed(*parts))
