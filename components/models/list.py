"""The engines that this workspace can use, one to a row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape

import streamlit as st

from core.domain import EngineSpec
from core.llm import Price, dollars, retirement_text
from core.workspace import Workspace

from ..common.errors import explained
from ..common.keys import key_name, key_source, typed_keys
from ..common.text import plain, tag
from ..shell import choices
from .connect import OUTCOME, effort_field, key_field, tried

_KEY_TAGS = {
    "typed": "key held in memory",
    "secrets": "key from secrets",
    "environment": "key from the environment",
}


def engine_rows(space: Workspace, specs: Sequence[EngineSpec], prices: Mapping[str, Price]) -> None:
    """Draw a row for the embedded engine and for each connected model."""
    with _row():
        about = "A statistical model that runs on this machine. It is not an LLM."
        _describe(EngineSpec().name, about, tag("no key needed", "good") + tag("free", "good"))
        _use(EngineSpec().name)
    for spec in specs:
        source = "" if space.demo else key_source(spec.provider, spec.base_url)
        with _row():
            where = spec.base_url or f"Through the official {spec.provider} SDK"
            tags = _key_tag(spec, source) + _price_tag(prices.get(spec.name))
            end = retirement_text(spec.model)
            _describe(spec.name, f"{where} · this model {end}" if end else where, tags)
            testing = not space.demo and _actions(space, spec, source)
            _use(spec.name)
        if testing:
            with explained():
                st.session_state[OUTCOME] = tried(space, spec)
    if outcome := st.session_state.pop(OUTCOME, None):
        st.info(plain(outcome), icon=":material/cable:")


def _row() -> st.delta_generator.DeltaGenerator:
    return st.container(border=True, horizontal=True, vertical_alignment="center")


def _describe(name: str, about: str, tags: str) -> None:
    st.html(
        f'<p class="ts-paragraph"><b>{escape(name)}</b> {tags}</p>'
        f'<p class="ts-context">{escape(about)}</p>'
    )


def _key_tag(spec: EngineSpec, source: str) -> str:
    if source:
        return tag(_KEY_TAGS[source], "good")
    return tag("no key sent") if spec.kind.addressed else tag("needs a key", "bad")


def _price_tag(price: Price | None) -> str:
    if price is None:
        return tag("price unknown", "warn")
    if not price.input and not price.output:
        return tag("free", "good")
    return tag(f"{dollars(price.input)} in, {dollars(price.output)} out per million tokens")


def _actions(space: Workspace, spec: EngineSpec, source: str) -> bool:
    """Draw a model's controls, and return whether Test was clicked."""
    key = f"reasoning-{spec.name}-{spec.reasoning}"
    effort = effort_field(spec.reasoning, key=key, labelled=False)
    if effort != spec.reasoning:
        space.engines.add(replace(spec, reasoning=effort))
        st.rerun()
    if not source:
        with st.popover("Add a key", icon=":material/key:", key=f"add-key-{spec.name}"):
            key_field(spec.provider, spec.base_url, spec.name)
    if source == "typed" and st.button("Forget key", key=f"forget-{spec.name}", type="tertiary"):
        del typed_keys()[key_name(spec.provider, spec.base_url)]
        st.rerun()
    if st.button(
        "Remove",
        key=f"remove-{spec.name}",
        type="tertiary",
        help="Its profiles, runs and stored calls stay.",
    ):
        space.engines.remove(spec.name)
        if st.query_params.get("engine") == spec.name:
            st.query_params["engine"] = EngineSpec().name
        st.rerun()
    return st.button("Test", key=f"test-{spec.name}", help="One call of about 100 tokens.")


def _use(name: str) -> None:
    in_use = choices.current().engine.name == name
    if st.button("In use" if in_use else "Use", key=f"use-{name}", disabled=in_use, width=80):
        st.query_params["engine"] = name
        st.query_params.pop("run", None)
        st.rerun()
