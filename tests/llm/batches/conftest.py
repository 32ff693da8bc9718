import pytest

from core.domain import EngineSpec
from core.experiments.evaluation.spec import EvaluationSpec
from core.llm import Limits, Price, save_prices
from core.workspace import Workspace
from core.workspace.batches import endpoint, session
from core.workspace.batches.endpoint import BatchEndpoint

PRICES = [
    Price(f"{provider}:scripted", 1, 2, reasons=False) for provider in ("openai", "anthropic")
]
BATCH = Limits(batch=True)


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(session, "FIRST_PAUSE", 0.002)
    monkeypatch.setattr(session, "LONGEST_PAUSE", 0.02)
    monkeypatch.setattr(endpoint, "LISTING_SECONDS", 0.0)
    monkeypatch.setattr("core.workspace.execution._BEAT_SECONDS", 0.02)
    monkeypatch.setattr("core.llm.retries.StopSignal.sleep", _short_sleep)


def _short_sleep(signal, seconds):
    signal._event.wait(min(seconds, 0.02))
    signal.check()


def furnished(home, small):
    workspace = Workspace(home)
    workspace.datasets.install(small.folder, "small")
    save_prices(workspace.prices, PRICES)
    return workspace


@pytest.fixture
def space(home, small):
    return furnished(home, small)


@pytest.fixture
def desk(server):
    return server.desk


@pytest.fixture
def openai(server):
    return EngineSpec("openai:scripted")


def six_calls(engine):
    """One ordinary call, and a batch of five."""
    return EvaluationSpec(engines=(engine,), methods=("none",), tasks=("ranking",), users=2, runs=3)


@pytest.fixture
def leave(space, desk, monkeypatch):
    """Start a run, and press Ctrl-C once the provider has answered two lines of its batch."""

    def start(engine, limits=BATCH):
        check = BatchEndpoint.check

        def interrupted(self, batch):
            desk.work(desk.batches[-1], 2)
            check(self, batch)
            raise KeyboardInterrupt

        desk.held = True
        with monkeypatch.context() as patch:
            patch.setattr(BatchEndpoint, "check", interrupted)
            run = space.run(six_calls(engine), "small", limits=limits)
        desk.held = False
        return run

    return start
