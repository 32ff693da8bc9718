import pytest

from core.reading import TraitReader


@pytest.fixture(scope="session")
def films(movielens):
    reader = TraitReader(movielens)
    assert reader.embedder, "the embedding model is neither stored nor within reach"
    return reader


@pytest.fixture(scope="session")
def games(small):
    return TraitReader(small)
