import re

import pytest

from core.domain import EngineSpec
from core.engines import ScoringEngine, SharedEngines
from core.engines.embedded import EmbeddedEngine
from core.runs.context import RunContext


def test_the_identity_is_a_name_and_a_version(small):
    assert re.fullmatch(
        r"embedded-vocabulary/\d+", EmbeddedEngine(small, embeddings=False).identity
    )


@pytest.mark.parametrize(
    "version", ["core.reading.VERSION", "core.engines.embedded.engine.VERSION"]
)
def test_raising_either_version_changes_the_identity(small, monkeypatch, version):
    before = EmbeddedEngine(small, embeddings=False).identity
    monkeypatch.setattr(version, 100)
    assert EmbeddedEngine(small, embeddings=False).identity != before


def test_contexts_share_one_engine_and_its_reader(small):
    shared = SharedEngines()
    first, second = (RunContext(small, shared=shared) for _ in range(2))
    engine = first.engine(EngineSpec())
    assert second.reader is engine.reader
    assert isinstance(engine, ScoringEngine)


def test_an_engine_that_calls_a_model_is_not_shared(small):
    shared, spec = SharedEngines(), EngineSpec("compatible:tiny", "http://127.0.0.1:1/v1")
    first, second = (RunContext(small, shared=shared).engine(spec) for _ in range(2))
    assert first is not second
    assert not isinstance(first, ScoringEngine)
