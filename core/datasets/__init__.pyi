# The package's names. `__init__.py` reads this list, and loads each on first use.

from .dataset import Dataset as Dataset
from .formats.opening import read_lines as read_lines
from .formats.opening import read_table as read_table
from .formats.opening import read_text as read_text
from .importing.frames import from_frames as from_frames
from .importing.importer import import_log as import_log
from .importing.options import ImportOptions as ImportOptions
from .sources.built_in import BUILT_IN as BUILT_IN
from .sources.planted import Planted as Planted
from .sources.planted import planted as planted
from .tables.options import ReadOptions as ReadOptions
from .tables.sources import Source as Source
from .tables.sources import Upload as Upload
