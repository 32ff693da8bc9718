# The package's names. `__init__.py` reads this list, and loads each on first use.

from .decision_path import template_path as template_path
from .example import example_user as example_user
from .mapping.change import step_changes as step_changes
from .mapping.counterfactual import map_traits as map_traits
from .mapping.in_arrays import before_and_after as before_and_after
from .mapping.joint import both_ways as both_ways
from .methods import AUDITED as AUDITED
from .methods import METHODS as METHODS
from .methods import Method as Method
from .methods import is_function as is_function
from .profiler import Agent as Agent
from .profiler import Profiler as Profiler
from .profiler import agent_of as agent_of
from .settings import ProfileSettings as ProfileSettings
from .sharing import shared_traits as shared_traits
from .store import MemoryDocuments as MemoryDocuments
from .store import MemoryStore as MemoryStore
from .store import ProfileStore as ProfileStore
from .store import audited_set as audited_set
from .supplied import read_profile_texts as read_profile_texts
from .supplied import traits_from_text as traits_from_text
