"""PsyDyBench through a real model server. The model is tiny: this proves wiring, not quality."""

import pytest

from core.domain import EngineSpec
from core.experiments.psydybench.norms import all_states
from core.experiments.psydybench.spec import DynamicsSpec
from core.llm import Limits


def test_two_personas_are_written_rated_and_scored(workspace, llama_url):
    engine = EngineSpec("compatible:tiny", llama_url)
    spec = DynamicsSpec(
        personas=2, days=1, engines=(engine,), profile_engine=engine, short_texts=True
    )
    run = workspace.run(spec, limits=Limits(concurrency=1))

    assert run.status == "finished", run.message
    units = workspace.runs.units(run.id).values()
    ratings = [rating for unit in units for rating in unit["ratings"]]
    usable = [rating for rating in ratings if "values" in rating]
    assert len(ratings) == 2
    assert usable, ratings
    for rating in usable:
        assert len(rating["values"]) == 4
        assert all(
            all_states()[n].low <= v <= all_states()[n].high for n, v in rating["values"].items()
        )
    card = run.summary["raters"][0]
    assert card["engine"] == "compatible:tiny"
    assert card["invalid"] == sum("invalid" in rating for rating in ratings)
    engagement = [rating["values"]["work_engagement"] for rating in usable]
    assert card["states"][0]["mean"]["mean"] == pytest.approx(sum(engagement) / len(usable))
    assert run.usage["output_tokens"] > 0

    again = workspace.run(spec)
    assert again.usage["calls"] == 0
    assert again.summary == run.summary
