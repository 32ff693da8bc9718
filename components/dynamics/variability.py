"""The Dynamics page's view of rating variability: do agents' ratings vary as their users' do?"""

from functools import partial

import streamlit as st

from core.domain import method_name
from core.experiments.variability.figures import one_user
from core.experiments.variability.results import VariabilityUnit
from core.experiments.variability.sections import VariabilityResults
from core.experiments.variability.spec import VariabilitySpec

from ..common.charts import show
from ..common.text import plain, section
from ..runs.form import RunForm
from ..runs.view import RunView, open_run, show_results
from ..shell import address
from ..shell.choices import DEFAULT_DATASET, Choices, link
from ..shell.one_person import has_users_for

_PREVIEW = VariabilitySpec(methods=("none", "recent", "semantic"), users=30, runs=3)


def open_variability(chosen: Choices) -> VariabilityResults | None:
    """Draw the run view, and return the open study, or a preview until there is one."""
    dataset = chosen.dataset
    if not has_users_for(chosen, "variability"):
        return None
    if dataset.scale is None or not (dataset.held_out_counts >= 2).any():
        st.info(plain(f"{dataset.name} has no user with two test ratings to compare."))
        link("dynamics", "See it on MovieLens", dataset=DEFAULT_DATASET, view="variability")
        return None
    form = RunForm("variability", {"users": 20 if chosen.engine.paid else 100})
    view = RunView(form, preview=_PREVIEW, parameter="comparison", clears=("agent", "whose"))
    return open_run(chosen, view)


def show_variability(chosen: Choices, results: VariabilityResults) -> None:
    """Draw a study of rating variability, with a closer look at one of its users."""
    show_results(results, slots={"one user": partial(_one_user, chosen, results)})


def _one_user(chosen: Choices, results: VariabilityResults) -> None:
    """Draw one user's real ratings beside those of an agent, with pickers for both."""
    units = results.units(VariabilityUnit)
    scale = chosen.dataset.scale
    if not (units and scale):
        return
    section("One user's real and simulated ratings")

    def longest_first() -> list[str]:
        return sorted(units, key=lambda user: (-len(units[user].items), len(user), user))

    users = results.cached("users", longest_first)
    user = address.read("whose", users, chosen.user if chosen.user in units else users[0])
    answers = {f"{answer.method} · {answer.engine}": answer for answer in units[user].answers}
    labels = {key: f"{method_name(one.method)} · {one.engine}" for key, one in answers.items()}
    agent = address.read("agent", list(answers), list(answers)[-1])
    with st.container(horizontal=True):
        st.selectbox("Whose ratings", users, **address.bound("whose", user))
        bound = address.bound("agent", agent)
        st.selectbox("Agent", list(answers), format_func=labels.__getitem__, **bound)
    if answers[agent].skipped:
        st.caption(plain(answers[agent].skipped))
    draw = partial(one_user, units[user], answers[agent], scale)
    show(results.cached(("one user", user, agent), draw), "variability-user")
