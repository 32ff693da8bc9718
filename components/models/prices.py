"""The editable price table."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from datetime import date

import pandas as pd
import streamlit as st

from core.domain import EngineSpec, TraitscopeError
from core.llm import Price, save_prices
from core.workspace import Workspace

from ..common.text import plain

_COLUMNS = [column.name for column in fields(Price)]
_SAVES = "models-price-saves"


def price_table(space: Workspace, specs: Sequence[EngineSpec], prices: Mapping[str, Price]) -> None:
    """Connected models come first; one without a price has an empty row to fill in."""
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
        save_prices(space.prices, edited_prices(edited, prices))
        st.session_state[_SAVES] = st.session_state.get(_SAVES, 0) + 1
        st.rerun()


def edited_prices(frame: pd.DataFrame, before: Mapping[str, Price]) -> list[Price]:
    """The table's prices. A changed one is dated today, and an empty row stays unknown."""
    prices: dict[str, Price] = {}
    for cells in frame.to_dict("records"):
        row = {str(name): None if pd.isna(value) else value for name, value in cells.items()}
        name, tokens_in, tokens_out = (row["engine"] or "").strip(), row["input"], row["output"]
        if tokens_in is None and tokens_out is None:
            continue
        if tokens_in is None or tokens_out is None:
            raise TraitscopeError(f"'{name}' needs both prices, input and output. Either may be 0.")
        if name in prices:
            raise TraitscopeError(f"'{name}' has two rows. Empty one of them.")
        as_of = before[name].as_of if name in before else ""
        price = Price(name, tokens_in, tokens_out, row["cached_input"], bool(row["reasons"]), as_of)
        changed = price != before.get(name)
        prices[name] = replace(price, as_of=date.today().isoformat()) if changed else price
    return list(prices.values())
