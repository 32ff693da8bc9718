import pytest

from tests.live import llama


def pytest_collection_modifyitems(items):
    for item in items:
        if "llama_url" in item.fixturenames:
            item.add_marker(pytest.mark.live)


@pytest.fixture(scope="session")
def llama_url():
    """A real model's address."""
    if problem := llama.missing():
        pytest.skip(problem)
    with llama.llama_server() as url:
        yield url
