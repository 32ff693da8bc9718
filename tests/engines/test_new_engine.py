import sys

import core.engines
from core.domain import ENGINES, EngineSpec
from core.domain.engines import EngineKind
from core.experiments.evaluation.spec import EvaluationSpec

PACKAGE = """
from ..embedded.engine import EmbeddedEngine
from ...domain import Decision


class ByTitle(EmbeddedEngine):
    def decide(self, persona, question, *, repeat=""):
        ordered = sorted(question.candidates, key=lambda item: item.title)
        return Decision(tuple(item.id for item in ordered), why="By title.")


def build(spec, catalogue, session, cache_dir):
    engine = ByTitle(catalogue, embeddings=False)
    engine.name = engine.identity = spec.name
    return engine
"""


def test_a_new_engine_is_one_package_and_one_line(monkeypatch, tmp_path, workspace, small):
    (tmp_path / "alphabet").mkdir()
    (tmp_path / "alphabet" / "__init__.py").write_text(PACKAGE)
    monkeypatch.setattr(core.engines, "__path__", [*core.engines.__path__, str(tmp_path)])
    monkeypatch.setitem(ENGINES, "alphabet", EngineKind("alphabet", deterministic=True))

    engines = [EngineSpec(), EngineSpec("alphabet")]
    spec = EvaluationSpec(tasks=["ranking"], methods=["semantic"], users=4, runs=2, engines=engines)
    workspace.datasets.install(small.folder, "small")
    run = workspace.run(spec, small)
    del sys.modules["core.engines.alphabet"]

    assert run.status == "finished"
    means = {
        row["engine"]: row["mean"]
        for row in run.summary["results"]
        if (row["method"], row["metric"], row["invalid"]) == ("semantic", "ndcg@10", 0)
    }
    assert means["alphabet"] < means["embedded"]
