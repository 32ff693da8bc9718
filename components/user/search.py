"""The search box, and the users that it finds."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from core.domain.wording import count
from core.experiments.segments.finding import find_users
from core.experiments.segments.results import Segment

from ..common.text import plain
from ..segments.known import SegmentResults
from ..shell import address
from ..shell.choices import Choices


def user_search(chosen: Choices, grouped: SegmentResults | None) -> None:
    """Draw the search box, and a table of users if there is a query or all are asked for."""
    query = st.query_params.get("search", "")
    dataset = chosen.dataset
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text_input(
            "Search users",
            placeholder="Find users by part of an id, by a taste or by an item",
            icon=":material/search:",
            label_visibility="collapsed",
            **address.bound("search", query),
        )
        listed = st.toggle(f"List {count(dataset.n_users, 'user')}", key="list-users")
    if not (query.strip() or listed):
        return
    grouping = (grouped.run.id, grouped.summary.method) if grouped and grouped.run else None
    version = (str(dataset.folder), grouping)
    found, total = _found(chosen, grouped.summary.segments if grouped else (), version, query)
    if not total:
        st.caption(plain(f"No id, taste or item of any user matches “{query}”."))
        return
    # The table keeps its key, and so the keyboard's focus, while it is what opens users. A user who
    # is chosen elsewhere gives it a new one, which clears the selection.
    last = st.session_state.setdefault("user-list", {"user": chosen.user, "clearings": 0})
    if last["user"] != chosen.user:
        last.update(user=chosen.user, clearings=last["clearings"] + 1)
    key = f"users-{dataset.name}-{query}-{last['clearings']}"

    def open_user() -> None:
        for row, _ in st.session_state[key].selection.cells:
            st.query_params["user"] = last["user"] = found["User"].iloc[row]

    st.dataframe(
        found,
        key=key,
        hide_index=True,
        height=min(213, 35 * len(found) + 38),
        on_select=open_user,
        selection_mode="single-cell",
    )
    caption = f"{count(total, 'user')}. Pick a row to open one."
    if len(found) < total:
        caption += f" The table holds, and sorts, only the first {len(found):,}."
    st.caption(caption)


@st.cache_resource(max_entries=8, show_spinner="Searching")
def _found(
    _chosen: Choices, _segments: Sequence[Segment], version: object, query: str
) -> tuple[pd.DataFrame, int]:
    return find_users(_chosen.dataset, query, _chosen.context().reader, _segments)
