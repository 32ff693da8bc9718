"""Picks a test instance for the chosen user, and gets the agents' decisions on it.

Anything that the browsed run stored is read from it. Only the rest is computed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from core.domain import Decision, EngineSpec, Instance, Persona, Unavailable, Workload, method_name
from core.engines import workload
from core.experiments.explanation.decisions import usual_picks
from core.experiments.explanation.stored_user import Recalled, record_of
from core.profiles import Agent, Profiler
from core.recommenders.references import REFERENCES
from core.runs.context import RunContext
from core.runs.scoring.results import DecisionRecord
from core.runs.scoring.wording import other_candidates
from core.runs.spec import SharedSettings
from core.tasks import (
    SAMPLERS,
    make_instance,
    require_task,
    task_named,
    usual_negatives,
    usual_task,
    visible_fields,
)
from core.tasks.settings import PICKS
from core.tasks.unscored import NOTE, is_unscored, unscored_instance

from ..common.kept import kept
from ..common.launch import ask_again, paid
from ..common.text import plain
from ..shell import address
from ..shell.choices import Choices, current, link
from .building import built

_INSTANCES = 5
_HINTS = {
    "instance": "Each question draws other real choices and other candidates.",
    "picks": "How many of the candidates the user really chose, and the agent must pick.",
    "condition": "What the run varied, such as where the other candidates come from.",
    "size": "How many candidates there are.",
}


@dataclass(frozen=True)
class Draw:
    """Which instance to show. `stored` has every method's decision on it in the browsed run."""

    number: int
    picks: int
    stored: Sequence[DecisionRecord] = ()


def instance_picker(chosen: Choices) -> Draw:
    """Draw the controls that select one of the task's instances, and return the choice."""
    stored = chosen.stored.of_task(chosen.task) if chosen.stored else []
    if chosen.stored and stored:
        stored = _narrow(stored, "condition", chosen.stored.condition)
        stored = _narrow(stored, "picks", lambda r: r.setting.picks, "3")
        stored = _narrow(stored, "size", lambda r: r.setting.size)
        stored = _narrow(stored, "instance", lambda r: r.instance.run + 1)
        return Draw(stored[0].instance.run, stored[0].setting.picks, stored)
    picks = usual_picks(chosen.dataset, chosen.user)
    if task_named(chosen.task).output == "set" and not chosen.dataset.one_person:
        held_out = max(1, len(chosen.dataset.item_positions(chosen.user)[1]))
        picks = int(_pick("picks", [str(n) for n in PICKS if n <= held_out], str(picks)))
    runs = _run_settings(chosen).runs or _INSTANCES
    number = int(_pick("instance", [str(n) for n in range(1, runs + 1)]))
    return Draw(number - 1, picks)


def _narrow(
    stored: list[DecisionRecord], name: str, of: Callable[[DecisionRecord], object], usual: str = ""
) -> list[DecisionRecord]:
    """Let the visitor pick one value of `of(record)`, and keep the records that have it."""
    value = _pick(name, list(dict.fromkeys(str(of(record)) for record in stored)), usual)
    return [record for record in stored if str(of(record)) == value]


def _pick(name: str, options: list[str], usual: str = "") -> str:
    """Return the option that the URL selects, and draw a control if there are several.

    A value that is valid only for another user or task falls back to the default without an error.
    """
    elsewhere = {"picks": [str(n) for n in PICKS], "condition": list(SAMPLERS)}.get(name, [])
    value = address.read(name, options, usual if usual in options else None, elsewhere=elsewhere)
    if len(options) > 1:
        bound = address.bound(name, value, among=options)
        bound["help"] = _HINTS[name]
        label = "Question" if name == "instance" else name.capitalize()
        if name == "condition" or len(options) > _INSTANCES:
            st.selectbox(label, options, width=160 if name == "condition" else 90, **bound)
        else:
            st.segmented_control(label, options, required=True, **bound)
    return value


def task_is_open(chosen: Choices, page: str) -> bool:
    """Return whether the dataset supports the chosen task. If not, link to another task."""
    if is_unscored(chosen.dataset, chosen.task):
        st.info(NOTE, icon=":material/info:")
        return True
    try:
        require_task(chosen.dataset, chosen.task)
    except Unavailable as error:
        st.info(plain(error), icon=":material/info:")
        task = usual_task(chosen.dataset, "ranking")
        if chosen.dataset.split.rule != "none":
            link(
                page, f"Show “{task_named(task).title}” instead", icon=":material/sort:", task=task
            )
        return False
    return True


def sampler_for(chosen: Choices) -> str:
    """Name the sampler of a new instance's negatives: the URL's, the run's, or the default."""
    negatives = usual_negatives(chosen.dataset)
    if chosen.run and not chosen.dataset.partial:
        negatives = chosen.run.spec.get("negatives", negatives)
    return address.read("negatives", list(SAMPLERS), negatives)


def among(chosen: Choices, draw: Draw) -> str:
    """Describe a new instance's negatives as "among ...", or return "" if it has none."""
    if draw.stored or task_named(chosen.task).output == "number" or chosen.dataset.one_person:
        return ""
    return f"among {other_candidates(sampler_for(chosen), chosen.dataset.has_times)}"


def instance_for(chosen: Choices, draw: Draw) -> Instance:
    """Return the stored instance, or the one that an evaluation would draw."""
    if draw.stored:
        return draw.stored[0].instance
    run = _run_settings(chosen)
    settings = chosen.settings
    if is_unscored(chosen.dataset, chosen.task):
        fields = visible_fields(chosen.dataset, chosen.task, settings.fields, settings.hide_titles)
        return unscored_instance(chosen.dataset, chosen.user, draw.number, settings.seed, fields)
    make = partial(
        make_instance,
        chosen.dataset,
        chosen.user,
        chosen.task,
        run=draw.number,
        seed=settings.seed if run.seed is None else run.seed,
        picks=draw.picks,
        negatives=sampler_for(chosen),
        fields=settings.fields,
        hide_titles=settings.hide_titles,
    )
    return kept("instance", chosen.dataset, (chosen.user, chosen.task, make.keywords), make)


def all_instances(chosen: Choices, draw: Draw) -> list[Instance]:
    """Return every instance that the picker offers, with the same settings as this draw."""
    if chosen.stored and draw.stored:
        like = draw.stored[0]
        by_run = {
            record.instance.run: record.instance
            for record in chosen.stored.records
            if (record.condition, record.setting) == (like.condition, like.setting)
        }
        return list(by_run.values())
    runs = _run_settings(chosen).runs or _INSTANCES
    return [instance_for(chosen, replace(draw, number=number)) for number in range(runs)]


def methods_for(chosen: Choices) -> list[str]:
    """List the methods that can profile this user, and those stored in the browsed run."""
    played = [record.method for record in chosen.stored.records] if chosen.stored else []
    own = [method for method in played if method not in REFERENCES]
    return list(dict.fromkeys([*chosen.profiler().methods(), *own]))


def recalled(chosen: Choices, method: str, draw: Draw) -> Recalled | None:
    """Return the method's decision as the browsed run stored it, or None if it did not."""
    record = record_of(draw.stored, method, chosen.engine)
    return chosen.stored.recall(record, chosen.engine) if chosen.stored and record else None


def agents_for(chosen: Choices, methods: Sequence[str], draw: Draw) -> list[Agent] | None:
    """Return each method's agent, or None while their profiles have yet to be built."""
    records = {method: record_of(draw.stored, method, chosen.engine) for method in methods}
    stored = {}
    for method, record in records.items():
        if record and chosen.stored:
            stored[method] = chosen.stored.agent(record)
    if _run_settings(chosen).rebuild:
        seed = chosen.settings.seed + draw.number
        chosen = replace(chosen, settings=chosen.settings.model_copy(update={"seed": seed}))

    def get(profiler: Profiler) -> list[Agent]:
        return [stored.get(m) or profiler.cast(chosen.user, m, chosen.task) for m in methods]

    buildable = [method for method in methods if not stored.get(method)]
    return built(chosen, get, methods=buildable, tasks=(chosen.task,))


def _run_settings(chosen: Choices) -> SharedSettings:
    return chosen.run.settings if chosen.run else SharedSettings()


def decided(
    agents: Sequence[tuple[EngineSpec, Persona]], instance: Instance, *, label: str, key: str
) -> list[Decision] | None:
    """Return each agent's decision, or None while the model calls await confirmation."""

    def work(context: RunContext) -> list[Decision]:
        asks = [_asking(context, engine, persona, instance) for engine, persona in agents]
        return context.session.map(lambda ask: ask(), asks)

    def loads() -> list[Workload]:
        dataset = current().dataset
        return [workload(e, "decide", 1, catalogue=dataset) for e, _ in agents if e.paid]

    made = paid(label, work, loads, key=key)
    if made and any(decision.invalid for decision in made):
        ask_again(work, loads, key=f"{key}-again")
    return made


def _asking(
    context: RunContext, spec: EngineSpec, persona: Persona, instance: Instance
) -> Callable[[], Decision]:
    """Give a call that returns an agent's decision. A model's comes from the cache of calls."""
    engine = context.engine(spec)
    decide = partial(engine.decide, persona, instance.question)
    if spec.prompted:
        return decide
    made = kept("decision", context.dataset, (engine.identity, persona, instance.question), decide)
    return lambda: made


def decisions_for(
    chosen: Choices, agents: Sequence[tuple[str, EngineSpec, Persona]], draw: Draw
) -> list[Decision] | None:
    """Return a decision for each (method, engine, persona), from the run if it has one."""
    stored = [record_of(draw.stored, method, engine) for method, engine, _ in agents]
    new = [agent for agent, record in zip(agents, stored, strict=True) if not record]
    asks = [(engine, persona) for _, engine, persona in new]
    made = decided(asks, instance_for(chosen, draw), label="Ask the agents", key="decide")
    if made is None:
        return None
    if chosen.run and new:
        names = ", ".join(
            dict.fromkeys(f"{method_name(method)} on {engine.name}" for method, engine, _ in new)
        )
        st.caption(plain(f"Decided just now, since run {chosen.run.id} holds none: {names}."))
    return [record.decision if record else made.pop(0) for record in stored]
