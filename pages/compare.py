"""How do the methods see this user? Profiles in columns, and their answers beside the truth."""

from dataclasses import replace

import streamlit as st

from components.common.kept import kept
from components.common.text import header, lead, paragraph, section
from components.shell import address, choices
from components.shell.choices import Choices
from components.shell.router import route
from components.user.deciding import (
    Draw,
    agents_for,
    all_instances,
    among,
    decisions_for,
    instance_for,
    instance_picker,
    methods_for,
    task_is_open,
)
from components.user.side_by_side import Contender, answers, profile_columns
from core.charts.theme import PALETTE, colour
from core.domain import EngineSpec, method_name
from core.domain.engines import engine_label
from core.domain.wording import count
from core.experiments.explanation.standings import who_did_best
from core.profiles import METHODS, shared_traits
from core.tasks.unscored import is_unscored

_DEFAULT = ("recagent", "agent4rec", "apg")
_MOST = 6


def render() -> None:
    """Draw the Compare page."""
    chosen = choices.current()
    header("How do the methods see this user?", chosen.subtitle)
    with st.container(horizontal=True, vertical_alignment="center"):
        by = address.view_switch("by", ["methods", "engines"], str.capitalize)
        names, method = _pick(chosen, by)
    if not 2 <= len(names) <= _MOST:
        st.info(f"Choose two to six {by} to see them side by side.", icon=":material/info:")
        if by == "engines":
            choices.link("models", "Connect a model", icon=":material/neurology:")
        return
    if not task_is_open(chosen, "compare"):
        return
    above = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        heading = st.container(width="stretch")
        draw = instance_picker(chosen)
    hint = "One question is an anecdote. The Evaluate page measures the gaps, with intervals."
    if others := among(chosen, draw):
        hint = f"The real choices are hidden {others}. {hint}"
    with heading:
        section("The same question, put to each", hint)
    with above:
        if by == "methods":
            contenders = _methods(chosen, names, draw)
        else:
            contenders = _engines(chosen, names, method, draw)
        if len(contenders) < len(names):
            return
        traits = [contender.agent.persona.traits for contender in contenders]
        reader = chosen.context().reader
        shared = kept(
            "shared traits", chosen.dataset, traits, lambda: shared_traits(reader, traits)
        )
        if best := _best(chosen, contenders, draw):
            lead(best)
            paragraph(_summary(contenders, shared))
        else:
            lead(_summary(contenders, shared))
        profile_columns(contenders, shared)
    instance = instance_for(chosen, draw)
    methods = names if by == "methods" else [method] * len(names)
    agents = [(m, c.engine, c.agent.persona) for m, c in zip(methods, contenders, strict=True)]
    if decisions := decisions_for(chosen, agents, draw):
        answers(contenders, instance, decisions)


def _pick(chosen: Choices, by: str) -> tuple[list[str], str]:
    """Draw the pickers. Return the methods or engines to compare, and the method for engines."""
    methods = methods_for(chosen)
    options = methods if by == "methods" else list(_known(chosen))
    of_run = chosen.run_methods(methods)[-_MOST:]
    usual = of_run if len(of_run) > 1 else _DEFAULT
    names = address.read_many(by, options, usual if by == "methods" else options[:2])
    st.multiselect(
        by.capitalize(),
        options,
        format_func=method_name if by == "methods" else str,
        max_selections=max(_MOST, len(names)),
        label_visibility="collapsed",
        **address.bound(by, names),
    )
    method = address.read("method", methods, "apg")
    if by == "engines":
        bound = address.bound("method", method)
        st.selectbox(
            "Method",
            methods,
            format_func=method_name,
            width=200,
            label_visibility="collapsed",
            **bound,
        )
    return names, method


def _known(chosen: Choices) -> dict[str, EngineSpec]:
    specs = [EngineSpec(), chosen.engine, *chosen.workspace.engines.list()]
    return {spec.name: spec for spec in specs} | {chosen.engine.name: chosen.engine}


def _methods(chosen: Choices, methods: list[str], draw: Draw) -> list[Contender]:
    about = {name: method.about for name, method in METHODS.items()}
    return [
        Contender(
            method_name(name),
            about.get(name, "Your own method."),
            colour(name),
            chosen.engine,
            agent,
        )
        for name, agent in zip(methods, agents_for(chosen, methods, draw) or [], strict=False)
    ]


def _engines(chosen: Choices, names: list[str], method: str, draw: Draw) -> list[Contender]:
    contenders = []
    for name, hue in zip(names, PALETTE, strict=False):
        spec = _known(chosen)[name]
        own = replace(chosen, engine=spec, profile_engine=spec)
        for agent in agents_for(own, [method], draw) or []:
            about = f"{method_name(method)}, by the {engine_label(own.engine_name)}"
            contenders.append(Contender(own.engine_name, about, hue, spec, agent))
    return contenders


def _best(chosen: Choices, contenders: list[Contender], draw: Draw) -> str:
    """Say who did best over all the user's questions, unless that would take model calls."""
    if any(c.engine.prompted for c in contenders) or is_unscored(chosen.dataset, chosen.task):
        return ""
    instances = all_instances(chosen, draw)

    def compare() -> str:
        decisions = {}
        for contender in contenders:
            engine = chosen.context().engine(contender.engine)
            persona = contender.agent.persona
            decisions[contender.name] = [engine.decide(persona, i.question) for i in instances]
        return who_did_best(instances, decisions)

    agents = [(c.name, c.engine, c.agent.persona) for c in contenders]
    return kept("who did best", chosen.dataset, (agents, instances), compare)


def _summary(contenders: list[Contender], shared: list[list[set[int]]]) -> str:
    total = sum(map(len, shared))
    unique = [sum(not others for others in traits) for traits in shared]
    if not total:
        return "These profiles are all empty."
    if not any(unique):
        return "These profiles agree: whatever one says about the user, another says too."
    most = unique.index(max(unique))
    return (
        f"Of the {count(total, 'trait')} in these {len(shared)} profiles, another profile "
        f"echoes {total - sum(unique)}. {contenders[most].name} has the most that no other has: "
        f"{unique[most]} of its {len(shared[most])}."
    )


if __name__ == "__main__":
    route()
