"""Do recommender agents' ratings vary as their users' real ones do?"""

from collections.abc import Hashable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.datasets import Dataset
from core.domain import method_name
from core.experiments.evaluation.agents import method_names
from core.experiments.variability.figures import HOW_TO_READ, comparison, histogram, one_user
from core.experiments.variability.job import VariabilityJob
from core.experiments.variability.results import AgentRatings, VariabilitySummary, VariabilityUnit
from core.experiments.variability.spec import VariabilitySpec
from core.experiments.variability.tables import measures_table
from core.experiments.variability.verdict import lag_note
from core.runs.executor import run_in_memory
from core.workspace import Run

from ..common.charts import show
from ..common.errors import explained
from ..common.glossary import terms
from ..common.text import count, engine_label, header, lead, plain, section
from ..common.transfer import run_downloads
from ..shell import address
from ..shell.choices import DEFAULT_DATASET, Choices, link, workspace
from ..shell.one_person import has_users_for
from .form import kept, start
from .results import EXAMPLE, Shown, pick, unit_loader, version
from .views import folded

ShownVariability = Shown[VariabilityUnit, VariabilitySummary]

_EXAMPLE_SPEC = VariabilitySpec(methods=("none", "recent", "semantic"), users=30, runs=3)
_MOST_IN_DEMO = 100
_QUESTION = "Do agents' ratings vary as their users' do?"


def variability(chosen: Choices, top: DeltaGenerator) -> None:
    """The header goes into `top`."""
    dataset, scale = chosen.dataset, chosen.dataset.scale
    if not has_users_for(chosen, "variability"):
        return
    if scale is None or not (dataset.held_out_counts >= 2).any():
        with top:
            header(_QUESTION, dataset.name)
        st.info(plain(f"{dataset.name} has no user with two held-out ratings to compare."))
        link("dynamics", "See it on MovieLens", dataset=DEFAULT_DATASET, view="variability")
        return
    runs = chosen.workspace.runs.list("variability", dataset.fingerprint)
    extra = {EXAMPLE: "A small example · embedded · not stored"}
    picked = pick("variability", runs, extra, st.container())
    if isinstance(picked, Run):
        result = _stored(picked.id, version(picked))
    else:
        result = _example(dataset, dataset.fingerprint, str(chosen.workspace.home))
    summary = result.summary
    engines = summary.engines
    size = f"{count(summary.ratings, 'held-out rating')} by {count(summary.users, 'user')}"
    with top:
        header(_QUESTION, " · ".join([f"{size} of {dataset.name}", *map(engine_label, engines)]))
    lead(summary.verdict)
    show(result.once("comparison", lambda: comparison(summary)), "variability")
    left_out = f" Unusable replies left out: {summary.unusable:,}." if summary.unusable else ""
    st.caption(plain(f"{HOW_TO_READ} {lag_note(summary)}{left_out}"))
    terms("ICC", "held out", "95% interval")

    section("One user's real and simulated ratings")
    unit, answer = _one_answer(result, chosen.user)
    key = ("user", unit.user, answer.engine, answer.method)
    show(result.once(key, lambda: one_user(unit, answer, scale)), "variability-user")
    section("Use of the scale", "All users' ratings together.")
    show(result.once("histogram", lambda: histogram(summary)), "variability-scale")
    folded("Every measure", "variability", lambda: measures_table(summary))
    if isinstance(picked, Run):
        run_downloads(picked)
    _form(chosen)


@st.cache_resource(max_entries=4, show_spinner="Having 30 users' agents rate their held-out items")
def _example(_dataset: Dataset, fingerprint: str, home: str) -> ShownVariability:
    units, summary = run_in_memory(VariabilityJob(_EXAMPLE_SPEC, workspace().context(_dataset)))
    return Shown(EXAMPLE, summary, lambda: units)


@st.cache_resource(max_entries=6, show_spinner=False)
def _stored(run_id: str, version: Hashable) -> ShownVariability:
    summary = VariabilitySummary.model_validate(workspace().runs.get(run_id).summary)
    return Shown(run_id, summary, unit_loader(run_id, VariabilityUnit))


def _one_answer(
    result: ShownVariability, current_user: str
) -> tuple[VariabilityUnit, AgentRatings]:
    units = result.units
    users = sorted(units, key=lambda user: (-len(units[user].items), len(user), user))
    user = address.read("whose", users, current_user if current_user in units else users[0])
    answers = {f"{a.method} · {a.engine}": a for a in units[user].answers}
    agent = address.read("agent", list(answers), list(answers)[-1])
    with st.container(horizontal=True):
        st.selectbox("Whose ratings", users, **address.bound("whose", user))
        labels = {key: f"{method_name(a.method)} · {a.engine}" for key, a in answers.items()}
        st.selectbox(
            "Agent", list(answers), format_func=labels.__getitem__, **address.bound("agent", agent)
        )
    if answers[agent].skipped:
        st.caption(plain(answers[agent].skipped))
    return units[user], answers[agent]


def _form(chosen: Choices) -> None:
    panel = st.expander("New run", icon=":material/add:", key="variability-new", on_change="rerun")
    if not panel.open:
        return
    with panel, explained():
        usual = VariabilitySpec()
        methods = st.multiselect(
            "Methods",
            method_names(chosen.context()),
            usual.methods,
            format_func=method_name,
            **kept(f"methods-{chosen.dataset.name}"),
        )
        most = _MOST_IN_DEMO if chosen.workspace.demo else None
        left, right = st.columns(2)
        users = left.number_input(
            "Users",
            1,
            most,
            usual.users if chosen.engine.paid else 100,
            **kept(f"users-{chosen.engine.name}"),
        )
        runs = right.number_input(
            "Rounds of ten items for each user", 1, 100, usual.runs, **kept("rounds")
        )
        if not methods:
            st.caption("Choose at least one method.")
            return
        spec = VariabilitySpec(
            methods=tuple(methods),
            users=users,
            runs=runs,
            seed=chosen.settings.seed,
            engines=(chosen.engine,),
            profile=chosen.settings,
        )
        start(plain(f"Run on {chosen.engine.name}"), spec, chosen.dataset, "start-variability")
