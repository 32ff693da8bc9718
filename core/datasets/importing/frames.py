"""A dataset from DataFrames whose columns already have the canonical names and types."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from ...domain import Scale, TraitscopeError
from ..dataset import Dataset
from ..report import ImportReport
from ..storage import layout
from .build import build
from .histories import Selection
from .staging import Staging


def from_frames(
    events: pd.DataFrame,
    items: pd.DataFrame | None = None,
    *,
    folder: Path | str,
    name: str = "data",
    description: str = "",
    scale: Scale | None = None,
    source: str = "DataFrame",
) -> Dataset:
    """Store events (user, item, [rating, time, review]) and items (item, [title, ...])."""
    folder = Path(folder)
    if (folder / layout.USERS).exists():
        raise TraitscopeError(f"{folder} already holds a dataset.")
    with Staging(folder) as staging:
        staging.add_events({name: pa.array(events[name], from_pandas=True) for name in events})
        if not staging.n_events:
            raise TraitscopeError("There are no events.")
        if items is not None:
            items = items.rename(columns={"item": "id"})
            staging.add_items({name: pa.array(items[name], from_pandas=True) for name in items})
        build(
            staging,
            ImportReport(),
            selection=Selection(),
            scale=scale,
            description=description,
            source=source,
        )
    return Dataset.open(folder, name=name)
