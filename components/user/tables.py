"""One user's events as a table."""

import pandas as pd
import streamlit as st

from core.charts.timeline import parts
from core.domain import History, Levels, Scale

from ..common.tables import table
from ..common.text import item_details


def history_table(history: History, window: int, scale: Scale | None) -> None:
    """Draw an expander that lists all of a user's events, latest first."""
    panel = st.expander("All of this user's events", key="all-events", on_change="rerun")
    if not panel.open:
        return
    rows = [
        {
            "Part": part,
            "Time": pd.NaT if event.time is None else pd.Timestamp(event.time, unit="s"),
            "Item": event.item.label,
            **_feedback(event.rating, scale),
            "Details": item_details(event.item),
            "Review": event.review or None,
        }
        for part, events in parts(history, window).items()
        for event in events
    ]
    with panel:
        table(pd.DataFrame(rows[::-1]).dropna(axis="columns", how="all"), "history")


def _feedback(rating: float | None, scale: Scale | None) -> dict[str, float | str | None]:
    if isinstance(scale, Levels):
        return {"Feedback": None if rating is None else scale.name(rating)}
    return {"Rating": rating}
