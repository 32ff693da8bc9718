"""Building users' profiles and policies: the three stages of APG4RecSim, and the baselines."""

from .decision_path import template_path
from .example import example_user
from .mapping.change import step_changes
from .mapping.counterfactual import map_traits
from .mapping.joint import before_and_after
from .methods import AUDITED, METHODS, Method, is_function
from .profiler import Agent, Profiler, agent_of
from .settings import ProfileSettings
from .sharing import shared_traits
from .store import MemoryDocuments, MemoryStore, ProfileStore, audited_set
from .supplied import read_profile_texts, traits_from_text

__all__ = [
    "AUDITED",
    "METHODS",
    "Agent",
    "MemoryDocuments",
    "MemoryStore",
    "Method",
    "ProfileSettings",
    "ProfileStore",
    "Profiler",
    "agent_of",
    "audited_set",
    "before_and_after",
    "example_user",
    "is_function",
    "map_traits",
    "read_profile_texts",
    "shared_traits",
    "step_changes",
    "template_path",
    "traits_from_text",
]
