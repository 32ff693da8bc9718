import pandas as pd
import pytest

from core.datasets import from_frames
from core.experiments.audit.claims import ClaimReader
from core.reading import TraitReader

GENRES = ("Comedy", "Horror", "Western", "Thriller", "Children")


@pytest.fixture(scope="package")
def films(tmp_path_factory):
    """Ana rates comedies 5, horror 1 and thrillers 3, and meets westerns only when held out."""
    items = [(f"{g}{n}", f"Film {g[0]}{n}", [g]) for g in GENRES for n in range(20)]
    stars = {"Comedy": 5, "Horror": 1, "Thriller": 3}
    ana = [(f"{genre}{n}", rating) for n in range(8) for genre, rating in stars.items()]
    ana += [(f"Western{n}", 5) for n in range(6)]
    events = [("ana", item, rating, time) for time, (item, rating) in enumerate(ana)]
    events += [(f"u{n % 4}", item, 1 + n % 5, n * 37 % 100) for n, (item, *_) in enumerate(items)]
    return from_frames(
        pd.DataFrame(events, columns=["user", "item", "rating", "time"]),
        pd.DataFrame(items, columns=["item", "title", "categories"]),
        folder=tmp_path_factory.mktemp("films") / "data",
    )


@pytest.fixture(scope="package")
def reader(films):
    return ClaimReader(TraitReader(films))
