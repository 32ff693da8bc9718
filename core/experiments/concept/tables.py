"""A concept test's tables."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ...domain import Result
from .results import BackTest, ConceptSummary

_SHARE = {"share": "Share", "low": "Low", "high": "High", "users": "Users"}


def share_table(summary: ConceptSummary) -> pd.DataFrame:
    rows = [row for top in summary.overall for row in (top, *summary.by_segment(top.item))]
    return _table(rows, {"title": "Item", "segment": "Segment", **_SHARE, "differs": "Stands out"})


def rival_table(summary: ConceptSummary) -> pd.DataFrame:
    return _table(summary.rivals, {"beside": "New item", "title": "Rival", **_SHARE})


def trait_table(summary: ConceptSummary) -> pd.DataFrame:
    columns = {"item": "New item", "taste": "Trait", "places": "Places up"}
    return _table(summary.traits, columns | {"low": "Low", "high": "High", "users": "Users"})


def trial_table(test: BackTest) -> pd.DataFrame:
    columns = {"title": "Real item", "segment": "Segment", "users": "Users"}
    columns |= {"share": "Agents' share", "choosers": "Really chose it"}
    return _table(test.cells, columns | {"simulated": "Simulated appeal", "real": "Real appeal"})


def for_reading(table: pd.DataFrame) -> pd.DataFrame:
    """A table of shares or of traits in words, each value beside its interval."""
    name, form = ("Share", "{:.0%}") if "Share" in table else ("Places up", "{:+.1f}")
    words = table.drop(columns=["Low", "High"])
    words[name] = [
        form.format(value) + ("" if pd.isna(low) else f" ({form} to {form})".format(low, high))
        for value, low, high in zip(table[name], table["Low"], table["High"], strict=True)
    ]
    if "Stands out" in table:
        words["Stands out"] = ["yes" if differs else "" for differs in table["Stands out"]]
    return words.rename(columns={name: f"{name} (95% interval)"})


def _table(rows: Sequence[Result], headings: Mapping[str, str]) -> pd.DataFrame:
    frame = pd.DataFrame([dict(row) for row in rows], columns=list(headings))
    return frame.rename(columns=headings).round(3)
