"""A dataset's identity: a hash of what it holds, whatever file, name or library it came by."""

import hashlib
from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...domain import digest


class Fingerprint:
    """Hashes named columns. How a column is cut into batches makes no difference."""

    def __init__(self) -> None:
        self._hashes: defaultdict[str, Any] = defaultdict(hashlib.sha256)

    def add(self, name: str, values: pa.Array | np.ndarray) -> None:
        if isinstance(values, np.ndarray):
            if values.dtype.kind == "f":  # NaN and zero each have several bit patterns
                values = np.nan_to_num(values, nan=np.inf)
                values += 0.0
            self._hashes[name].update(np.ascontiguousarray(values).data)
        elif pa.types.is_list(values.type):
            self.add(f"{name} counts", pc.list_value_length(values))
            self.add(name, values.flatten())
        elif pa.types.is_string(values.type):
            self.add(f"{name} lengths", pc.binary_length(values))
            whole = pa.ListArray.from_arrays([0, len(values)], values)
            self._hashes[name].update(pc.binary_join(whole, "")[0].as_buffer())
        else:
            self.add(name, values.cast(pa.float64()).to_numpy(zero_copy_only=False))

    def finish(self, *facts: object) -> str:
        return digest({name: part.hexdigest() for name, part in self._hashes.items()}, *facts)
