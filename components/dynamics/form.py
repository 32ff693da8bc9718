"""Starting a PsyDyBench run, with its ablations."""

from typing import Any

import streamlit as st

from core.datasets import Dataset
from core.domain import EngineSpec, Json
from core.experiments.psydybench.raters.prompted import rating_prompt
from core.experiments.psydybench.spec import DynamicsSpec, prompt_variants
from core.runs.spec import RunSpec

from ..common.errors import explained
from ..common.launch import launch
from ..common.text import plain
from ..shell.choices import current
from .results import switch_to

_SWITCHES = {
    "anchor": ("Baseline anchor", "Tell the rater each persona's usual level and range."),
    "cultures": ("Six cultures", "Deal the personas to six nations, with shifted traits."),
    "extra_states": ("Extra states", "Also rate exhaustion, fatigue and flow."),
    "search": (
        "Prompt search",
        "Try each variant on half the personas; score the best on the rest.",
    ),
    "show_day_type": ("Show the day type", "Tell the rater if a day was low, typical or high."),
    "keep_leaks": ("Keep leaks", "Let the texts name states and scores."),
    "short_texts": ("Short texts", "A few sentences each, for small models."),
}
_MOST_IN_DEMO = 300, 10, 3


def start(label: str, spec: RunSpec, dataset: Dataset | None, key: str) -> None:
    """A button that starts the run, which the page then follows."""
    if run := launch(label, spec, dataset, key=key):
        switch_to(run.kind, run.id)


def kept(name: str) -> dict[str, Any]:
    """Arguments that make a form's widget outlast closing the form, or leaving the page."""
    return {"key": f"new-{name}", "persist_state": "session"}


def run_form() -> None:
    panel = st.expander("New run", icon=":material/add:", key="dynamics-new", on_change="rerun")
    if not panel.open:
        return
    with panel, explained():
        settings = _sizes_and_engines()
        with st.container(horizontal=True):
            for name, (label, about) in _SWITCHES.items():
                settings[name] = st.toggle(label, name == "anchor", help=about, **kept(name))
        settings |= _prompt(settings["engines"][0])
        spec = DynamicsSpec.model_validate(settings)
        st.code(spec.command(), language=None, wrap_lines=True)
        start("Run the benchmark", spec, None, "start-dynamics")


def _sizes_and_engines() -> Json:
    chosen = current()
    engines = {e.name: e for e in (EngineSpec(), *chosen.workspace.engines.list(), chosen.engine)}
    names = list(engines)
    personas, days, repeats = _MOST_IN_DEMO if chosen.workspace.demo else (5000, 60, 20)
    left, right = st.columns(2)
    rater = left.selectbox(
        "Rated by", names, names.index(chosen.engine.name), **kept(f"rater-{chosen.engine.name}")
    )
    writer = right.selectbox(
        "Written by",
        names,
        help="Texts are written once and kept, so every rater reads the same.",
        **kept("writer"),
    )
    boxes = st.columns(5)
    return {
        "engines": (engines[rater],),
        "profile_engine": engines[writer],
        "personas": boxes[0].number_input("Personas", 1, personas, 300, **kept("personas")),
        "days": boxes[1].number_input("Days", 1, days, 6, **kept("days")),
        "temperature": round(
            boxes[2].number_input("Temperature", 0.0, 2.0, 0.8, 0.1, **kept("temperature")), 2
        ),
        "repeats": boxes[3].number_input("Repeats", 1, repeats, 1, **kept("repeats")),
        "seed": boxes[4].number_input("Population seed", value=0, step=1, **kept("seed")),
    }


def _prompt(rater: EngineSpec) -> Json:
    variants = prompt_variants()
    name = st.selectbox(
        "Rating prompt",
        list(variants),
        format_func=lambda v: f"{v}: {variants[v]}",
        **kept("prompt"),
    )
    shipped = rating_prompt(name)
    text = st.text_area(
        "Edit the prompt",
        shipped,
        height=290,
        **kept(f"prompt-{name}"),
        disabled=not rater.prompted,
        help=plain(
            "{persona}, {day}, {narrative} and {scales} are filled in. A line of three hyphens "
            "divides the system message from the user's."
        ),
    )
    if not rater.prompted:
        st.caption("The embedded rater reads no prompt: a variant sets how far its ratings swing.")
    edited = rater.prompted and text.strip() not in ("", shipped.strip())
    return {"template": text} if edited else {"prompt": name}
