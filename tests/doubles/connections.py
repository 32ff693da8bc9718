"""Fixtures that connect a session to the scripted server. Import them into a conftest."""

import pytest

from core.domain import EngineSpec
from core.llm import KEY_VARIABLES, Limits, ModelSession, RetryPolicy
from tests.doubles.server import ScriptedServer

QUICK = RetryPolicy(attempts=4, first_wait=0.001, timeout=60, grace=0.0)


def quick_session(log=None, keys=None, prices=None, retry_policy=QUICK, **limits):
    return ModelSession(log, Limits(**limits), keys, prices, retry_policy)


@pytest.fixture
def server(home, monkeypatch):
    """Stands in for every provider, so that no test can reach a real one."""
    with ScriptedServer() as running:
        for name in KEY_VARIABLES:
            monkeypatch.delenv(name, raising=False)
        for name, value in running.environment().items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture(params=["openai", "anthropic"])
def sdk(request, server):
    """An engine for each official SDK."""
    return EngineSpec(f"{request.param}:scripted")
