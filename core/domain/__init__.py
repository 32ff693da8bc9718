"""The basic types, errors and helpers that every other package uses."""

from .browsing import Memory, Page, Reaction
from .codec import Json, Result, from_json, to_json
from .decisions import Decision, Instance, Output, Question, Step, StepOutput
from .documents import DocumentStore
from .engines import ENGINES, PROVIDERS, EngineSpec, Workload, engine_kind
from .errors import (
    CallFailed,
    Cancelled,
    Forbidden,
    InvalidReply,
    LimitReached,
    ProviderRefused,
    RunStopped,
    StorageError,
    TraitscopeError,
    Unavailable,
    UnknownChoice,
    choose,
)
from .items import (
    CONTENT_FIELDS,
    FIELDS,
    Catalogue,
    Event,
    History,
    Item,
    ItemVectors,
    Scale,
    user_name,
)
from .levels import Levels, Measure, feedback_words
from .method_names import method_name
from .policies import Attribution, Counterfactual, Policy, Trial, Verdict
from .remedies import Advice, Fixable, Remedy
from .seeds import derive_seed, digest, rng_for
from .shipped import DATA_DIR, PACKAGE_DIR, VERSION
from .traits import Consolidation, Dropped, Persona, Profile, RawTrait, Trait, Wording

__all__ = [
    "CONTENT_FIELDS",
    "DATA_DIR",
    "ENGINES",
    "FIELDS",
    "PACKAGE_DIR",
    "PROVIDERS",
    "VERSION",
    "Advice",
    "Attribution",
    "CallFailed",
    "Cancelled",
    "Catalogue",
    "Consolidation",
    "Counterfactual",
    "Decision",
    "DocumentStore",
    "Dropped",
    "EngineSpec",
    "Event",
    "Fixable",
    "Forbidden",
    "History",
    "Instance",
    "InvalidReply",
    "Item",
    "ItemVectors",
    "Json",
    "Levels",
    "LimitReached",
    "Measure",
    "Memory",
    "Output",
    "Page",
    "Persona",
    "Policy",
    "Profile",
    "ProviderRefused",
    "Question",
    "RawTrait",
    "Reaction",
    "Remedy",
    "Result",
    "RunStopped",
    "Scale",
    "Step",
    "StepOutput",
    "StorageError",
    "Trait",
    "TraitscopeError",
    "Trial",
    "Unavailable",
    "UnknownChoice",
    "Verdict",
    "Wording",
    "Workload",
    "choose",
    "derive_seed",
    "digest",
    "engine_kind",
    "feedback_words",
    "from_json",
    "method_name",
    "rng_for",
    "to_json",
    "user_name",
]
