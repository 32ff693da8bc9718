import json
import os
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

# Each worker has one core, so NumPy's spare threads would only spin. Subprocesses inherit this.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "datasets"
SLOWEST = ("tests/live/", "tests/browser/", "tests/test_package.py")

pytest_plugins = ["tests.no_skips_in_ci"]


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that the quick ones even out the workers at the end."""
    items.sort(key=lambda item: [not item.nodeid.startswith(start) for start in SLOWEST])


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own workspace, keys or servers."""
    monkeypatch.setenv("TRAITSCOPE_HOME", str(tmp_path / "home"))
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("TRAITSCOPE_DEMO", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session", autouse=True)
def embeddings_made_once():
    """Each test has a new workspace, whose empty cache would have the model embed titles again."""
    from core.reading import embeddings

    model = embeddings._open
    embed = cache(lambda folder, text: model(folder).embed([text])[0])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            embeddings,
            "_open",
            lambda folder: SimpleNamespace(embed=lambda texts: [embed(folder, t) for t in texts]),
        )
        yield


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


@pytest.fixture
def cli(capsys):
    """Run a command in this process. The result has `code`, `out`, `err` and `json`."""
    from core.cli import main

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        out, err = capsys.readouterr()
        document = json.loads(out) if "--json" in words and out else None
        return SimpleNamespace(code=stop.value.code, out=out, err=err, json=document)

    return run
