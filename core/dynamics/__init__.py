"""PsyDyBench (Vaid & Whillans 2026), and the same lens on recommender agents' ratings."""

from .job import DynamicsJob
from .population import Population, seed_population
from .prompted_rater import rating_prompt
from .references import REFERENCES, reference_ratings
from .scoring import SCORINGS
from .spec import DynamicsSpec, prompt_variants
from .tables import score_ratings
from .variability import VariabilityJob, VariabilitySpec

__all__ = [
    "REFERENCES",
    "SCORINGS",
    "DynamicsJob",
    "DynamicsSpec",
    "Population",
    "VariabilityJob",
    "VariabilitySpec",
    "prompt_variants",
    "rating_prompt",
    "reference_ratings",
    "score_ratings",
    "seed_population",
]
