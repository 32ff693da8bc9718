"""The PsyDyBench functions that the manual documents, under the name `traitscope.core.dynamics`."""

from .experiments.psydybench.personas.population import seed_population
from .experiments.psydybench.raters.references import reference_ratings

__all__ = ["reference_ratings", "seed_population"]
