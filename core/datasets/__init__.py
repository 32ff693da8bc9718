"""Interaction logs: reading, cleaning, splitting and storing them."""

from .built_in import BUILT_IN
from .dataset import Dataset
from .frames import from_frames
from .importing import Source, Upload, import_log
from .options import ImportOptions
from .planting import Planted, planted
from .readers.numbers import parse_numbers
from .readers.opening import read_table

__all__ = [
    "BUILT_IN",
    "Dataset",
    "ImportOptions",
    "Planted",
    "Source",
    "Upload",
    "from_frames",
    "import_log",
    "parse_numbers",
    "planted",
    "read_table",
]
