"""One instance for the chosen user, and an agent's decision on it."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core.domain import Decision, EngineSpec, Instance, Persona, Workload
from core.evaluation.lab import Lab
from core.tasks import make_instance

from . import address
from .choices import Choices
from .launch import paid

_INSTANCES = 5


def instance_picker(chosen: Choices) -> int:
    """The number, from 0, of the draw of candidates to show."""
    runs = chosen.run.spec.get("runs", _INSTANCES) if chosen.run else _INSTANCES
    numbers = [str(n) for n in range(1, runs + 1)]
    number = address.read("instance", numbers)
    st.segmented_control(
        "Instance",
        numbers,
        required=True,
        help="Each instance draws other held-out items and other candidates.",
        **address.bound("instance", number),
    )
    return int(number) - 1


def instance_for(chosen: Choices, number: int) -> Instance:
    """The instance that an evaluation with these settings gives every method in that run."""
    spec, settings = chosen.run.spec if chosen.run else {}, chosen.settings
    held_out = len(chosen.dataset.item_positions(chosen.user)[1])
    return make_instance(
        chosen.dataset,
        chosen.user,
        chosen.task,
        run=number,
        seed=spec.get("seed", settings.seed),
        picks=3 if held_out >= 3 else 1,
        negatives=spec.get("negatives", "uniform"),
        fields=settings.fields,
        hide_titles=settings.hide_titles,
    )


def decided(
    agents: Sequence[tuple[EngineSpec, Persona]], instance: Instance, *, label: str, key: str
) -> list[Decision] | None:
    """Each agent's decision, or None while an offer to pay for them stands in their place."""

    def work(lab: Lab) -> list[Decision]:
        asks = [partial(lab.engine(e).decide, persona, instance.question) for e, persona in agents]
        return lab.session.map(lambda ask: ask(), asks)

    def loads() -> list[Workload]:
        from core.engines.prompted import workload

        return [workload(engine, "decide", 1) for engine, _ in agents if engine.prompted]

    return paid(label, work, loads, key=key)
