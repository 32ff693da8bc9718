"""Asks for confirmation before a model is called: what is sent, and the spending caps."""

from dataclasses import replace
from datetime import date

import pandas as pd
import streamlit as st

from core.datasets import Dataset
from core.llm import CostEstimate, Limits, Price, dollars
from core.llm.planner import part_rows, plan
from core.llm.prices import add_price
from core.runs.sending import needing_consent, sending_text
from core.runs.wording import limit_text
from core.workspace import Run

from ..shell.choices import review_readers, workspace
from .text import plain


def confirm_sending(
    expected: CostEstimate, dataset: Dataset | None, key: str, run: Run | None = None
) -> bool:
    """Say what is sent to whom, and offer to send review texts. Return whether work may start.

    A `run` that is continued sends what it sent before, so it is offered no choice.
    """
    st.caption(plain(sending_text(expected.engines, dataset)))
    engines = needing_consent(expected.engines, dataset)
    if run or not (dataset and engines):
        return True
    readers = review_readers(dataset)
    names = {engine.name for engine in engines}
    tick = f"{key}-reviews"

    def remember() -> None:
        if st.session_state[tick]:
            readers.update(names)
        else:
            readers.difference_update(names)

    st.session_state[tick] = names <= readers
    agreed = st.checkbox("Send users' review texts too", key=tick, on_change=remember)
    # A browsed run's engine may have been allowed to read reviews then. That is no consent now.
    lacks_consent = any(engine.reads_reviews and engine.name not in readers for engine in engines)
    return agreed or not lacks_consent


def confirm_limits(
    expected: CostEstimate, key: str, run: Run | None = None, retry: bool = False
) -> Limits:
    """Show a run's estimate, and ask for its caps and whether it goes in batches."""
    sentence = st.empty()
    batch = expected.batchable and _in_batches(expected, key, run)
    if batch:
        expected = expected.in_batches()
    sentence.markdown(plain(expected.sentence))
    limits = replace(ask_caps(expected, key, run, retry), batch=batch)
    _show_budget(expected, limits.max_cost)
    return limits


def ask_caps(
    expected: CostEstimate, key: str, run: Run | None = None, retry: bool = False
) -> Limits:
    """Draw the fields for the caps on cost and calls, and return the limits that were entered.

    The fields start empty, and an empty one keeps the cap that the run has.
    """
    last = run.limits if run and run.limits else Limits()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        lifted = st.session_state.get(f"{key}-no-cap", False)
        cost = st.number_input(
            "Stop at (US$)",
            0.0,
            value=None,
            placeholder="Optional" if last.max_cost is None else f"Now {dollars(last.max_cost)}",
            key=f"{key}-cost",
            disabled=lifted or expected.cost_high is None,
        )
        calls = st.number_input(
            "Stop at (calls)",
            1,
            value=None,
            placeholder="Optional" if last.max_calls is None else f"Now {last.max_calls:,}",
            key=f"{key}-calls",
            disabled=lifted,
        )
        at_once = st.number_input(
            "Calls at once", 1, 256, last.concurrency, key=f"{key}-at-once", disabled=expected.batch
        )
        st.checkbox("No cap", key=f"{key}-no-cap", help="Go on to the end, whatever it costs.")
    if lifted:
        limits = Limits(no_cap=True, concurrency=at_once)
    else:
        limits = Limits(max_cost=cost, max_calls=calls, concurrency=at_once)
    st.caption(plain(limit_text(limits, expected, run, retry)))
    for engine in expected.unpriced:
        _ask_price(engine, key)
    return limits


def _ask_price(engine: str, key: str) -> None:
    """Ask for a model's price, without which there is no cap in dollars."""
    key = f"{key}-price-{engine}"
    with st.expander(plain(f"To cap in dollars, give the price of {engine}")):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            tokens_in = st.number_input("US$ a million tokens in", 0.0, value=None, key=f"{key}-in")
            tokens_out = st.number_input(
                "US$ a million tokens out", 0.0, value=None, key=f"{key}-out"
            )
            saved = st.button("Save the price", key=key)
        if not saved:
            return
        if tokens_in is None or tokens_out is None:
            st.warning("Give both prices. Either may be 0.")
        else:
            price = Price(engine, tokens_in, tokens_out, as_of=date.today().isoformat())
            add_price(workspace().prices, price)
            st.rerun()


def _in_batches(expected: CostEstimate, key: str, run: Run | None) -> bool:
    """Ask whether to make the calls now or through the provider's cheaper batch API."""

    def price(costs: CostEstimate, unknown: str) -> str:
        known = f"{dollars(costs.cost_low)} to {dollars(costs.cost_high)}"
        return plain(unknown if costs.unpriced else known)

    ways = {
        False: f"Now: {price(expected, 'full price')}",
        True: f"In batches: {price(expected.in_batches(), 'half price')}",
    }
    chosen = st.radio(
        "Make the calls",
        list(ways),
        index=1 if run and run.batched else 0,
        format_func=ways.__getitem__,
        key=f"{key}-batch",
        horizontal=True,
        label_visibility="collapsed",
    )
    return bool(chosen)


def _show_budget(expected: CostEstimate, budget: float | None) -> None:
    """Say how many users the cap, or else the estimate, pays for, and where the money goes."""
    if budget_plan := plan(expected, budget or expected.cost_high or 0):
        hint = "" if budget else " Enter a cap to try another sum."
        st.caption(plain(budget_plan.sentence + hint))
    rows = part_rows(expected)
    if len(rows) > 1:
        with st.expander("By method and stage"):
            st.dataframe(pd.DataFrame(rows), hide_index=True, height="content")
