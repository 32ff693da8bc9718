"""Interaction logs: reading, cleaning, splitting and storing them."""

from .dataset import Dataset
from .formats.opening import read_lines, read_table, read_text
from .importing.frames import from_frames
from .importing.importer import import_log
from .importing.options import ImportOptions
from .sources.built_in import BUILT_IN
from .sources.planted import Planted, planted
from .tables.options import ReadOptions
from .tables.sources import Source, Upload

__all__ = [
    "BUILT_IN",
    "Dataset",
    "ImportOptions",
    "Planted",
    "ReadOptions",
    "Source",
    "Upload",
    "from_frames",
    "import_log",
    "planted",
    "read_lines",
    "read_table",
    "read_text",
]
