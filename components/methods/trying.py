"""Tries an unsaved method on the chosen user, beside the method that it is based on."""

from dataclasses import replace

import streamlit as st

from core.charts.theme import colour
from core.domain import Decision, Workload, method_name
from core.engines import workload
from core.profiles import METHODS, Agent, Profiler, shared_traits
from core.profiles.named.method import NamedMethod
from core.runs.context import RunContext

from ..common.launch import paid
from ..common.text import plain, section
from ..shell.choices import Choices
from ..user.deciding import instance_for, instance_picker, task_is_open
from ..user.side_by_side import Contender, answers, profile_columns


def side_by_side(chosen: Choices, method: NamedMethod) -> None:
    """Show both methods' profiles of the user, and their answers to one instance."""
    if not task_is_open(chosen, "methods"):
        return
    if not chosen.engine.prompted:
        for note in method.notes:
            st.info(plain(note), icon=":material/info:")
    above = st.container()
    names = (method.based_on, method.name)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width="stretch"):
            section("The same question, put to both", "One question is an anecdote: see Evaluate.")
        instance = instance_for(chosen, instance_picker(replace(chosen, run=None)))

    def profiler(context: RunContext) -> Profiler:
        context.named = context.named | {method.name: method}
        return context.profiler(chosen.profile_engine, chosen.settings)

    def work(context: RunContext) -> list[tuple[Agent, Decision]]:
        agents = [profiler(context).cast(chosen.user, name, chosen.task) for name in names]
        engine = context.engine(chosen.engine)
        return [(agent, engine.decide(agent.persona, instance.question)) for agent in agents]

    def loads() -> list[Workload]:
        builder = profiler(chosen.context())
        engine = chosen.engine
        built = builder.workloads(chosen.profile_engine, [chosen.user], names, [chosen.task])
        if not engine.paid:
            return built
        return [*built, workload(engine, "decide", 2, catalogue=chosen.dataset)]

    with above:
        if not (played := paid("Try both", work, loads, key="try-method", capped=True)):
            return
        abouts = (
            METHODS[method.based_on].about,
            f"Changes {', '.join(method.changes) or 'nothing'}.",
        )
        contenders = [
            Contender(method_name(name), about, colour(name), chosen.engine, agent)
            for name, about, (agent, _) in zip(names, abouts, played, strict=True)
        ]
        traits = [agent.persona.traits for agent, _ in played]
        profile_columns(contenders, shared_traits(chosen.context().reader, traits))
    answers(contenders, instance, [decision for _, decision in played])
