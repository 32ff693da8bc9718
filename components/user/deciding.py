"""One instance for the chosen user, the agents that play them, and their decisions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from core.domain import Decision, EngineSpec, Instance, Persona, Unavailable, Workload
from core.engines import workload
from core.experiments.evaluation.own_methods import is_function
from core.experiments.evaluation.results import records
from core.profiles import Agent, Profiler, agent_of
from core.runs.context import RunContext
from core.runs.spec import SharedSettings
from core.tasks import make_instance, require_task

from ..common.launch import paid
from ..common.text import plain
from ..shell import address
from ..shell.choices import Choices, current, link
from .building import built

_INSTANCES = 5


def instance_picker(chosen: Choices) -> int:
    """The number, from 0, of the draw of candidates to show."""
    runs = _run_settings(chosen).runs or _INSTANCES
    numbers = [str(n) for n in range(1, runs + 1)]
    number = address.read("instance", numbers)
    options = address.bound("instance", number)
    options["help"] = "Each instance draws other held-out items and other candidates."
    if runs > _INSTANCES:
        st.selectbox("Instance", numbers, width=110, **options)
    else:
        st.segmented_control("Instance", numbers, required=True, **options)
    return int(number) - 1


def task_is_open(chosen: Choices, page: str) -> bool:
    """Whether the dataset supports the chosen task. If not, say why and offer another."""
    try:
        require_task(chosen.dataset, chosen.task)
    except Unavailable as error:
        st.info(plain(error), icon=":material/info:")
        link(page, "Show the ranking task instead", icon=":material/sort:", task="ranking")
        return False
    return True


def instance_for(chosen: Choices, number: int) -> Instance:
    """The instance that an evaluation with these settings gives every method in that run."""
    run, settings = _run_settings(chosen), chosen.settings
    held_out = len(chosen.dataset.item_positions(chosen.user)[1])
    return make_instance(
        chosen.dataset,
        chosen.user,
        chosen.task,
        run=number,
        seed=settings.seed if run.seed is None else run.seed,
        picks=3 if held_out >= 3 else 1,
        negatives=run.negatives,
        fields=settings.fields,
        hide_titles=settings.hide_titles,
    )


def methods_for(chosen: Choices) -> list[str]:
    return [*chosen.profiler().methods(), *_written(chosen)]


def agents_for(chosen: Choices, methods: Sequence[str], number: int) -> list[Agent] | None:
    """What each method's agent is told, or None while an offer to build it stands in its place."""
    written = _written(chosen)
    if _run_settings(chosen).rebuild:
        seed = chosen.settings.seed + number
        chosen = replace(chosen, settings=chosen.settings.model_copy(update={"seed": seed}))

    def get(profiler: Profiler) -> list[Agent]:
        return [written.get(m) or profiler.agent(chosen.user, m, chosen.task) for m in methods]

    buildable = [method for method in methods if method not in written]
    return built(chosen, get, methods=buildable, tasks=(chosen.task,))


def _run_settings(chosen: Choices) -> SharedSettings:
    return chosen.run.settings if chosen.run else SharedSettings()


def _written(chosen: Choices) -> dict[str, Agent]:
    """What the browsed run's Python methods wrote of this user. A page never calls them itself."""
    if not chosen.run or not any(map(is_function, chosen.run.settings.methods)):
        return {}
    unit = chosen.workspace.runs.unit(chosen.run.id, chosen.user) or {}
    ids = {r.method: r.profile for r in records(unit) if is_function(r.method)}
    profiles = {method: chosen.context().store.find(key) for method, key in ids.items()}
    return {method: agent_of(profile, None) for method, profile in profiles.items() if profile}


def decided(
    agents: Sequence[tuple[EngineSpec, Persona]], instance: Instance, *, label: str, key: str
) -> list[Decision] | None:
    """Each agent's decision, or None while an offer to pay for them stands in their place."""

    def work(context: RunContext) -> list[Decision]:
        asks = [
            partial(context.engine(e).decide, persona, instance.question) for e, persona in agents
        ]
        return context.session.map(lambda ask: ask(), asks)

    def loads() -> list[Workload]:
        dataset = current().dataset
        return [workload(e, "decide", 1, catalogue=dataset) for e, _ in agents if e.paid]

    return paid(label, work, loads, key=key)
