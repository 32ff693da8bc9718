import pytest

from core.experiments.simulation.results import SimulationSummary
from core.experiments.simulation.starting import simulate
from core.workspace import Workspace
from tests.doubles.connections import server  # noqa: F401


@pytest.fixture(scope="session")
def space(tmp_path_factory, small):
    """One workspace for all, so that profiles are built and agents calibrated once."""
    workspace = Workspace(tmp_path_factory.mktemp("simulation"))
    workspace.datasets.install(small.folder, "small")
    return workspace


@pytest.fixture
def tested(space):
    def run(arms, **settings):
        usual = {"method": "semantic", "users": 12, "control": False, "pages": 3}
        done = simulate(space, "small", arms, **usual | settings)
        assert done.status == "finished", done.message
        return SimulationSummary.model_validate(done.summary), done

    return run
