"""Starting an evaluation or a study: presets, and a form for everything else."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain import EngineSpec, Json, method_name
from core.profiles import METHODS
from core.recommenders.references import FREE_REFERENCES, REFERENCES, references_for
from core.runs.methods.agents import method_names
from core.runs.scoring.design import Design
from core.tasks import FAIR, NDCG_FORMS, PAPER, SAMPLERS, available_tasks, usual_negatives

from ..common.glossary import define
from ..common.launch import launch
from ..common.text import plain
from ..segments.runs import cohort_picker
from ..shell.choices import Choices

_FORM = "custom-run"
# A button's confirmation gets a line of its own, below the row.
_BAR_STYLE = """<style>
.st-key-run-bar > div:has([data-testid="stNumberInput"]) { flex: 1 0 100%; order: 1; }
</style>"""


def run_bar() -> DeltaGenerator:
    """The row that holds the start buttons and the run picker."""
    st.html(_BAR_STYLE)
    return st.container(horizontal=True, vertical_alignment="center", key="run-bar")


def shared_fields(chosen: Choices) -> Json:
    """What a new run takes from the sidebar."""
    builder = None if chosen.profile_engine == chosen.engine else chosen.profile_engine
    return {
        "engines": (chosen.engine,),
        "profile_engine": builder,
        "negatives": usual_negatives(chosen.dataset),
        "profile": chosen.settings,
        "seed": chosen.settings.seed,
    }


def choosable_methods(chosen: Choices) -> list[str]:
    return [name for name in method_names(chosen.context()) if name not in FREE_REFERENCES]


def start_button(chosen: Choices, label: str, spec: Design, key: str, primary: bool = True) -> None:
    if launch(plain(label), spec, chosen.dataset, key=key, primary=primary):
        # With no run in the address, the page moves on to this one when it ends.
        st.query_params.pop("run", None)
        st.session_state[f"{_FORM}-round"] = st.session_state.get(f"{_FORM}-round", 0) + 1
        st.rerun()


def custom_run(chosen: Choices, start: Design, fixed: Sequence[str] = ()) -> None:
    """A form that begins as `start`. It leaves out the `fixed` fields, which a study sets."""
    # A new key closes the panel once its run has started.
    key = f"{_FORM}-{st.session_state.get(f'{_FORM}-round', 0)}"
    panel = st.popover("Custom", icon=":material/tune:", key=key, on_change="rerun")
    if not panel.open:
        return
    with panel, st.container(width=620):
        given = _who(chosen, start, fixed) | _how(chosen, start, fixed)
        needed = [name for name in ("methods", "tasks", "engines") if not given.get(name, True)]
        if needed:
            st.info(f"Choose at least one of the {needed[0]}.", icon=":material/info:")
            return
        if len(given.get("tasks", ())) == len(available_tasks(chosen.dataset)):
            del given["tasks"]
        spec = type(start)(**dict(start) | given)
        start_button(chosen, "Start", spec, "start-custom")
        st.code(spec.command(chosen.dataset.name), language=None, wrap_lines=True)


def _who(chosen: Choices, start: Design, fixed: Sequence[str]) -> Json:
    given: Json = {}
    if "methods" not in fixed:
        about = {name: method.about for name, method in METHODS.items()}
        about |= {name: REFERENCES[name] for name in references_for(chosen.dataset)}
        given["methods"] = st.multiselect(
            "Methods (three free references always take part)",
            choosable_methods(chosen),
            start.methods,
            format_func=method_name,
            help="\n\n".join(
                f"**{method_name(name)}**: {plain(text)}" for name, text in about.items()
            ),
        )
    specs = (chosen.engine, *start.engines, *chosen.workspace.engines.list())
    known = {spec.name: spec for spec in (EngineSpec(), *reversed(specs))}
    with st.container(horizontal=True):
        names = st.multiselect("Engines", list(known), [spec.name for spec in start.engines])
        given["engines"] = [known[name] for name in names]
        given["users"] = st.number_input("Users", 1, value=start.users, step=10, width=120)
        if "runs" not in fixed:
            about_runs = "Each run draws new instances for every user."
            given["runs"] = st.number_input("Runs", 1, 100, start.runs, width=120, help=about_runs)
    return given


def _how(chosen: Choices, start: Design, fixed: Sequence[str]) -> Json:
    given: Json = {}
    seeing = st.container(horizontal=True)
    if "tasks" not in fixed:
        tasks = available_tasks(chosen.dataset)
        given["tasks"] = seeing.pills("Tasks", tasks, default=tasks, selection_mode="multi")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if "negatives" not in fixed:
            names = list(SAMPLERS)
            given["negatives"] = st.selectbox(
                "Negatives", names, names.index(start.negatives), help=define("negatives")
            )
        given["cohort"] = cohort_picker(chosen)
        if "ndcg" not in fixed:
            forms = "\n\n".join(f"**{name}**: {plain(text)}" for name, text in NDCG_FORMS.items())
            given["ndcg"] = st.selectbox("nDCG", list(NDCG_FORMS), help=forms)
    with st.container(horizontal=True):
        if "tasks" not in fixed:
            given |= _second_test(given["negatives"])
        if "runs" not in fixed:
            given["rebuild"] = st.toggle("New profiles each run")
    if "fields" not in fixed:
        fields = seeing.multiselect(
            "Fields that the agent sees",
            chosen.dataset.fields,
            placeholder="Content; for rating, also its mean",
        )
        given["profile"] = start.profile.model_copy(update={"fields": tuple(fields) or None})
    return given


def _second_test(negatives: str) -> Json:
    """A switch that puts the paper's test beside the fair one, or the fair one beside any other."""
    if negatives != FAIR:
        about = "Also asks every question among what others chose at the time."
        return {"fair_test": st.toggle("Add the fair test", help=about)}
    if st.toggle("Add the paper's test", help="Also asks every question among random items."):
        return {"fair_test": True, "negatives": PAPER}
    return {}
