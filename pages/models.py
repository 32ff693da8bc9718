"""Which models can I use? Connect one, test it, and see what it would cost."""

from collections.abc import Sequence

import streamlit as st

from components.common.errors import explained
from components.common.keys import key_source
from components.common.text import header, lead, section
from components.models.connect import connection_form
from components.models.costs import cost_ranges
from components.models.list import engine_rows
from components.models.prices import price_table
from components.shell import choices
from components.shell.router import route
from core.domain import EngineSpec
from core.domain.wording import count
from core.llm import Price, load_prices


def render() -> None:
    """Draw the Models page."""
    chosen = choices.current()
    space = chosen.workspace
    specs = space.engines.list()
    header(
        "Which models can I use?", "Any of them can build profiles and play users on every page."
    )
    lead(_summary(specs, space.demo))
    prices: dict[str, Price] = {}
    with explained():
        prices = load_prices(space.prices)
    engine_rows(space, specs, prices)

    if not space.demo:
        section("Connect a model", "Connections are saved in the workspace. Keys never are.")
        with st.container(border=True), explained():
            connection_form(space)
    if not prices:
        return
    with explained():
        cost_ranges(space, chosen.dataset, [spec.name for spec in specs], list(prices))
    panel = st.expander("Prices, in US dollars per million tokens", key="prices", on_change="rerun")
    if panel.open:
        with panel, explained():
            price_table(space, specs, prices)


def _summary(specs: Sequence[EngineSpec], demo: bool) -> str:
    if demo:
        return (
            "Connecting and calling models is switched off in demo mode. The embedded engine works."
        )
    if not specs:
        return (
            "No language model is connected, so every result comes from the embedded engine, "
            "which is free and works by statistics. Connect one to run the method as it was "
            "published."
        )
    keyless = [s.name for s in specs if not s.base_url and not key_source(s.provider, "")]
    text = f"{count(len(specs), 'language model')} {'is' if len(specs) == 1 else 'are'} connected"
    if keyless:
        return f"{text}, but there is no key for {', '.join(keyless)}. Enter it below."
    return f"{text}. Nothing is paid for without an estimate and a click."


if __name__ == "__main__":
    route()
