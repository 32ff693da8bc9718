"""The searchable list of users, and one user's events as a table."""

import pandas as pd
import streamlit as st

from core.charts.timeline import parts
from core.domain import History

from ..common.tables import table
from ..common.text import item_details, plain
from ..shell.choices import Choices

_SHOWN = 200


def user_search(chosen: Choices) -> None:
    query = st.text_input(
        "Search users",
        placeholder="Part of a user's id",
        key=f"user-search-{chosen.dataset.name}",
        persist_state="session",
        icon=":material/search:",
        label_visibility="collapsed",
    )
    found = chosen.dataset.search_users(query.strip(), _SHOWN)
    if found.empty:
        st.caption(plain(f"No user's id contains “{query}”."))
        return
    key = f"users-{chosen.dataset.name}-{query}"

    def open_user() -> None:
        for row, _ in st.session_state[key].selection.cells:
            st.query_params["user"] = found["user"].iloc[row]

    st.dataframe(
        found[["user", "events", "held_out"]],
        key=key,
        hide_index=True,
        height=min(360, 35 * len(found) + 38),
        on_select=open_user,
        selection_mode="single-cell",
        column_config={"user": "User", "events": "Events", "held_out": "Held out"},
    )


def history_table(history: History, window: int) -> None:
    panel = st.expander("All of this user's events", key="all-events", on_change="rerun")
    if not panel.open:
        return
    rows = [
        {
            "Part": part,
            "Time": pd.NaT if event.time is None else pd.Timestamp(event.time, unit="s"),
            "Item": event.item.label,
            "Rating": event.rating,
            "Details": item_details(event.item),
            "Review": event.review or None,
        }
        for part, events in parts(history, window).items()
        for event in events
    ]
    with panel:
        table(pd.DataFrame(rows[::-1]).dropna(axis="columns", how="all"), "history")
