"""The files of a stored dataset.

The Parquet files are the dataset. Users and items are known by their row, their *position*.
`index-N/` holds memory-mapped copies for quick look-ups, and is made again when it is missing.
"""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ...domain import Json, TraitscopeError

FORMAT = 1
USERS, ITEMS, EVENTS, REVIEWS = (f"{n}.parquet" for n in ("users", "items", "events", "reviews"))
# An item's position and its vector. Made when first needed, and no part of the fingerprint.
VECTORS = "vectors.parquet"
LIKING = "liking.parquet"
LEARNT = (VECTORS, LIKING)
FILES = (ITEMS, EVENTS, REVIEWS, USERS, *LEARNT)
_KEY = b"traitscope"

# One review is read by decoding its row group, so the groups are small.
REVIEW_GROUP = 512

# In natural order (u2 before u10). The facts about the dataset are this file's metadata.
USER_SCHEMA = pa.schema([("id", pa.string()), ("events", pa.int32()), ("train", pa.int32())])
# What a source says about an item.
CONTENT_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("title", pa.string()),
        ("categories", pa.list_(pa.string())),
        ("year", pa.int32()),
        ("brand", pa.string()),
        ("price", pa.float64()),
        ("description", pa.string()),
    ]
)
# In id order. The added columns come from training events only.
ITEM_SCHEMA = pa.schema(
    [*CONTENT_SCHEMA, ("rating", pa.float64()), ("popularity", pa.int64()), ("sampled", pa.bool_())]
)
# By user, then in history order. NaN is "no rating" or "no time"; `review` is a row of the
# reviews file, or -1. Reviews stay in the source's order, as sorting them would dominate an import.
EVENT_SCHEMA = pa.schema(
    [
        ("user", pa.int32()),
        ("item", pa.int32()),
        ("rating", pa.float64()),
        ("time", pa.float64()),
        ("review", pa.int32()),
    ]
)
REVIEW_SCHEMA = pa.schema([("text", pa.string())])


def write_users(folder: Path, users: pa.Table, facts: Json) -> None:
    """Write the file that completes a dataset."""
    metadata = {_KEY: json.dumps({**facts, "format": FORMAT})}
    pq.write_table(users.cast(USER_SCHEMA).replace_schema_metadata(metadata), folder / USERS)


def read_facts(folder: Path) -> Json:
    """Read the facts stored with a dataset, refusing a damaged one or a newer format."""
    try:
        facts = json.loads(pq.read_metadata(folder / USERS).metadata[_KEY])
        version = int(facts["format"])
    except (OSError, pa.ArrowException, KeyError, TypeError, ValueError) as error:
        raise damaged(folder, f"{USERS} is missing or unreadable") from error
    if version > FORMAT:
        raise TraitscopeError(
            f"The dataset in {folder} was stored by a newer Traitscope (format {version}; this "
            f"version reads up to {FORMAT}). Upgrade Traitscope to open it."
        )
    return facts


def damaged(folder: Path, cause: str) -> TraitscopeError:
    """Make the error for a damaged dataset."""
    return TraitscopeError(f"The dataset in {folder} is damaged: {cause}. Import it again.")
