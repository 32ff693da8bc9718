"""The three stages of APG4RecSim, and the baseline methods."""

from .change import step_changes
from .counterfactual import map_traits
from .decision_path import template_path
from .example import example_user
from .methods import AUDITED, METHODS
from .profiler import Cast, Profiler, cast_of
from .settings import ProfileSettings
from .sharing import shared_traits
from .store import MemoryShelf, MemoryStore, ProfileStore, audited_set
from .supplied import read_profile_texts, traits_from_text
from .what_if import what_if

__all__ = [
    "AUDITED",
    "METHODS",
    "Cast",
    "MemoryShelf",
    "MemoryStore",
    "ProfileSettings",
    "ProfileStore",
    "Profiler",
    "audited_set",
    "cast_of",
    "example_user",
    "map_traits",
    "read_profile_texts",
    "shared_traits",
    "step_changes",
    "template_path",
    "traits_from_text",
    "what_if",
]
