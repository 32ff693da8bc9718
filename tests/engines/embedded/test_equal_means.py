"""Every method may use whatever its published form can hold."""

import pandas as pd
import pytest

from core.datasets import from_frames
from core.domain import Item, Question
from core.engines.embedded import EmbeddedEngine
from core.profiles import Profiler

# For each field, the value that the fan's items share and the one that most others have.
TASTES = {"year": (1950, 1990), "price": (4.0, 60.0), "brand": ("Acme", "Zenith")}


@pytest.mark.parametrize("method", ["recent", "agent4rec", "semantic"])
@pytest.mark.parametrize("field", TASTES)
def test_a_taste_that_the_method_finds_is_open_to_the_baselines(tmp_path, field, method):
    liked, usual = TASTES[field]
    items = pd.DataFrame({"item": range(60), field: [liked] * 24 + [usual] * 36})
    rows = [("fan", n) for n in range(20)]
    rows += [(f"u{u}", (n * 7 + u) % 60) for u in range(30) for n in range(10)]
    data = from_frames(pd.DataFrame(rows, columns=["user", "item"]), items, folder=tmp_path / "d")
    engine = EmbeddedEngine(data, embeddings=False)
    persona = Profiler(data, engine).cast("fan", method, "ranking").persona
    candidates = (Item("liked", **{field: liked}), Item("usual", **{field: usual}))
    scores = engine.scores(persona, Question("ranking", candidates, "key"))
    assert scores["liked"] > scores["usual"] + 0.2
