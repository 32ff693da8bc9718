from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "datasets"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own workspace, keys or servers."""
    monkeypatch.setenv("TRAITSCOPE_HOME", str(tmp_path / "home"))
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("TRAITSCOPE_DEMO", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared_datasets():
    if not SHARED.is_dir():
        pytest.skip("the real sample datasets are not in ../shared/datasets")
    return SHARED


@pytest.fixture(scope="session")
def movielens(tmp_path_factory):
    from core.datasets import BUILT_IN

    return BUILT_IN["movielens-small"](tmp_path_factory.mktemp("movielens") / "data")


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A small generated dataset with ratings."""
    from core.datasets import from_frames, planted

    made = planted(users=40, items=400)
    return from_frames(
        made.events, made.items, folder=tmp_path_factory.mktemp("small") / "data", name="small"
    )


@pytest.fixture
def workspace(home):
    from core.workspace import Workspace

    return Workspace(home)
