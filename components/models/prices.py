"""The editable price table."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields

import pandas as pd
import streamlit as st

from core.domain import EngineSpec
from core.llm import Price, edited_prices, save_prices
from core.workspace import Workspace

from ..common.text import plain

_COLUMNS = [column.name for column in fields(Price)]
_SAVES = "models-price-saves"


def price_table(space: Workspace, specs: Sequence[EngineSpec], prices: Mapping[str, Price]) -> None:
    """Draw the price table, with connected models first. An unpriced one has an empty row."""
    names = dict.fromkeys([*(spec.name for spec in specs), *prices])
    rows = [asdict(prices[n]) if n in prices else {"engine": n, "reasons": True} for n in names]
    frame = pd.DataFrame(rows, columns=_COLUMNS).astype({"cached_input": float})
    columns = st.column_config

    def money(label: str, about: str | None = None) -> object:
        return columns.NumberColumn(label, help=about, min_value=0, format="$%.3f", step=0.0001)

    config: dict = {
        "engine": columns.TextColumn("Engine", help="PROVIDER:MODEL", width="medium"),
        "input": money("Input"),
        "output": money("Output"),
        "cached_input": money("Cached input", "Left empty, it is the price of other input."),
        "reasons": columns.CheckboxColumn(
            "Reasons", help="Whether estimates allow for hidden reasoning tokens.", default=True
        ),
        "as_of": columns.TextColumn("As of", disabled=True),
    }
    if space.demo:
        st.dataframe(
            frame, column_config=config, hide_index=True, placeholder="–", height="content"
        )
        return
    edited = st.data_editor(
        frame,
        column_config=config,
        hide_index=True,
        num_rows="add",
        placeholder="–",
        height="content",
        key=f"prices-{st.session_state.get(_SAVES, 0)}-{len(frame)}",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        saving = st.button("Save prices", disabled=edited.equals(frame), icon=":material/save:")
        st.caption(plain(f"Your rows are kept in {space.prices}. Empty a row to undo your change."))
    if saving:
        cells = edited.astype(object).where(edited.notna(), None).to_dict("records")
        save_prices(space.prices, edited_prices(cells, prices))
        st.session_state[_SAVES] = st.session_state.get(_SAVES, 0) + 1
        st.rerun()
