"""One workspace that the tests share. Each kind of run is made when a test first asks for it."""

from functools import cache

import pytest

from tests.interface.project import IMPORT_SHOP, Project, run_command


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A project with the sample files and the dataset `shop`. Tests leave its runs as they are."""
    project = Project(tmp_path_factory.mktemp("shared"))
    project.write_samples()
    project.json(IMPORT_SHOP)
    return project


@pytest.fixture(scope="session")
def finished(shared):
    """A function from a kind of run to the JSON document of such a run in the shared project."""
    return cache(lambda kind: shared.json(run_command(kind, "shop")))
