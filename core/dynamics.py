"""PsyDyBench's public names, at the address that the manual gives for them."""

from .experiments.psydybench.job import DynamicsJob
from .experiments.psydybench.personas.population import Population, seed_population
from .experiments.psydybench.raters.prompted import rating_prompt
from .experiments.psydybench.raters.references import REFERENCES, reference_ratings
from .experiments.psydybench.rating_files import score_ratings
from .experiments.psydybench.scoring.scorecard import SCORINGS
from .experiments.psydybench.spec import DynamicsSpec, prompt_variants
from .experiments.variability.job import VariabilityJob
from .experiments.variability.spec import VariabilitySpec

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
