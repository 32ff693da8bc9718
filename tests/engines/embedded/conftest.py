import pytest

from core.engines.embedded import EmbeddedEngine


@pytest.fixture(scope="session")
def films(movielens):
    engine = EmbeddedEngine(movielens)
    if engine.name != "embedded":
        pytest.skip("the embedding model is neither stored nor within reach")
    return engine


@pytest.fixture(scope="session")
def games(small):
    return EmbeddedEngine(small)
