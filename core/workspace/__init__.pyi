# The package's names. `__init__.py` reads this list, and loads each on first use.

from .home import StorageError as StorageError
from .home import default_home as default_home
from .storage.runs import Run as Run
from .workspace import REPLAY as REPLAY
from .workspace import Workspace as Workspace
