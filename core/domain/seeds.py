"""Seeds and keys derived from names, so that results never depend on order or process."""

import hashlib
import json

import numpy as np

_as_json = json.JSONEncoder(sort_keys=True, default=str, check_circular=False).encode


def digest(*parts: object) -> str:
    """A stable 20-character key for JSON-like parts."""
    text = _as_json(parts)
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()


def derive_seed(*parts: object) -> int:
    """A stable non-negative 60-bit integer for JSON-like parts."""
    return int(digest(*parts)[:15], 16)


def rng_for(*parts: object) -> np.random.Generator:
    """The generator for one piece of work, such as `rng_for(seed, user, task, run)`."""
    return np.random.default_rng(derive_seed(*parts))
