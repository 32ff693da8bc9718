"""The figures that the APG4RecSim paper reports. They are never ours, and have no intervals."""

from collections.abc import Callable, Sequence
from functools import cache

import pandas as pd

from ...charts.sections import Part, Switch, choice
from ...domain import DATA_DIR

SOURCE = "arXiv:2605.13497"
DATASETS = ("ml-1m", "amazon-books", "amazon-beauty")
OFF = "off"
CAVEAT = (
    f"Published figures ({SOURCE}) come from another model and dataset and have no intervals. "
    "Their candidates are not the fair test's, so compare them only with the paper's test. "
    "The release's nDCG scores ranks 1 and 2 alike, so its chance level is 0.525 and not 0.454; "
    "it is drawn only beside a run with that form. "
    "The paper's JS measure (macro_js) has no stated formula, and is never drawn on our axis."
)


def by_source(lay_out: Callable[[str], Sequence[Part]]) -> Switch:
    """Offer a view without published figures, which is `OFF`, and one for each of the datasets."""
    labels = {OFF: OFF} | {name: f"gpt-4o-mini on {name}" for name in DATASETS}
    return choice("published", "Published figures alongside", labels, lay_out, elsewhere=())


@cache
def _figures() -> pd.DataFrame:
    return pd.read_csv(DATA_DIR / "published" / "apg4recsim.csv", keep_default_na=False)


def published(*tables: int, dataset: str | None = None) -> pd.DataFrame:
    """Give the rows of the paper's numbered tables, for one of its datasets or for all."""
    figures = _figures()
    rows = figures[figures["table"].isin(tables)]
    return rows if dataset is None else rows[rows["dataset"] == dataset]


def published_table(*tables: int, dataset: str | None = None) -> pd.DataFrame:
    """Lay the paper's figures out by metric. Every row names its source, model and dataset."""
    rows = published(*tables, dataset=dataset)
    names = ["model", "dataset", "method"]
    names += [name for name in ("fields", "negatives") if rows[name].nunique() > 1]
    wide = rows.pivot_table("value", names, "metric", sort=False).rename_axis(columns=None)
    wide = wide.reset_index()
    wide.insert(0, "source", "published")
    return wide
