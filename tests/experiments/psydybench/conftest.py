from functools import partial

import pytest

from core.experiments.psydybench import summary
from core.experiments.psydybench.personas.population import seed_population
from core.experiments.psydybench.raters.references import reference_ratings
from tests.doubles.server import ScriptedServer


@pytest.fixture(scope="session")
def population():
    return seed_population(300, 6)


@pytest.fixture(scope="session")
def few():
    """Forty personas, and ratings of them drawn from the norms."""
    population = seed_population(40, 6)
    return population, reference_ratings("human-norms", population)


@pytest.fixture
def quick(monkeypatch):
    """Runs are scored with few resamples."""
    monkeypatch.setattr(summary, "score_checked", partial(summary.score_checked, resamples=40))


@pytest.fixture
def server():
    with ScriptedServer() as running:
        yield running
