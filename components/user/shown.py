"""The one decision that the Decisions page is about, and where it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import streamlit as st

from core.domain import Decision, Instance, Item
from core.domain.wording import listed
from core.experiments.explanation.own_candidates import own_instance
from core.experiments.explanation.stored_user import UNEXPLAINED, record_of
from core.profiles import Agent
from core.recommenders.references import FREE_REFERENCES, REFERENCES, references_for
from core.runs.methods.agents import Agents
from core.runs.scoring.results import DecisionRecord
from core.runs.scoring.wording import metric_name, metric_words
from core.tasks import available_tasks, score

from ..shell import address
from ..shell.choices import Choices
from .deciding import (
    Draw,
    agents_for,
    among,
    decided,
    instance_for,
    methods_for,
    recalled,
)


@dataclass(frozen=True)
class ShownDecision:
    """The decision that the Decisions page shows, with its instance and its agent.

    `decision` is None while its model call awaits confirmation. `source` says where it came from,
    and `obstacle` why it cannot be explained, if so. `changed` is true if the engine has changed
    since the run stored it.
    """

    instance: Instance
    agent: Agent | None
    decision: Decision | None
    source: str
    obstacle: str = ""
    changed: bool = False


def method_options(chosen: Choices) -> list[str]:
    """List every method, then the references that are stored or cost nothing."""
    played = [r.method for r in chosen.stored.of_task(chosen.task)] if chosen.stored else []
    free = FREE_REFERENCES if chosen.engine.paid or chosen.profile_engine.paid else REFERENCES
    fitting = references_for(chosen.dataset) if available_tasks(chosen.dataset) else []
    return [*methods_for(chosen), *(name for name in fitting if name in (*free, *played))]


def shown_decision(chosen: Choices, method: str, draw: Draw) -> ShownDecision | None:
    """Return the stored decision or a new one, or None if the profile is not built yet."""
    rule = f"{REFERENCES[method]} It has no traits to switch off." if method in UNEXPLAINED else ""
    instance = instance_for(chosen, draw)
    stored = recalled(chosen, method, draw)
    if stored and not (stored.changed and _asks_again()):
        source = _stored_source(chosen, record_of(draw.stored, method, chosen.engine))
        obstacle = rule or stored.changed
        return ShownDecision(
            instance, stored.agent, stored.decision, source, obstacle, bool(stored.changed)
        )
    source = among(chosen, draw)
    if chosen.run:
        outside = f"decided just now, and no part of run {chosen.run.id}"
        source = f"{source} · {outside}" if source else outside
    agent = stored.agent if stored else None
    if method in REFERENCES and not agent:
        settings = chosen.settings
        partners = {chosen.user: st.query_params.get("partner", "")}
        agents = Agents(chosen.context(), settings=settings, seed=settings.seed, partners=partners)
        agent = agents.agent(chosen.user, method, chosen.task)
        return ShownDecision(instance, agent, agents.decide(method, instance, agent), source, rule)
    if not agent:
        if not (built := agents_for(chosen, [method], draw)):
            return None
        [agent] = built
    made = decided([(chosen.engine, agent.persona)], instance, label="Ask the agent", key="decide")
    return ShownDecision(instance, agent, made[0] if made else None, source, changed=bool(stored))


def own_decision(chosen: Choices, method: str, items: Sequence[Item]) -> ShownDecision | None:
    """Return the decision on the visitor's own candidates, or None if there is no profile yet."""
    instance = own_instance(chosen.dataset, chosen.user, items, chosen.task, chosen.settings)
    asked = replace(chosen, task=instance.question.task)
    if not (built := agents_for(asked, [method], Draw(0, 0))):
        return None
    [agent] = built
    made = decided([(chosen.engine, agent.persona)], instance, label="Ask the agent", key="decide")
    source = "your own candidates, so there is no right answer"
    known = set(chosen.dataset.items_at(chosen.dataset.item_positions(chosen.user)[0]))
    if had := [f"“{item.label}”" for item in items if item in known]:
        source += f" · the profile may already draw on {listed(had, most=3)}, which this user chose"
    return ShownDecision(instance, agent, made[0] if made else None, source)


def again_switch() -> None:
    """Draw a toggle that replaces a stored decision with that of the current engine."""
    st.toggle(
        "Put the same profile and candidates to today's engine, and explain that decision",
        **address.bound("again", _asks_again()),
    )


def _asks_again() -> bool:
    return "again" in st.query_params


def _stored_source(chosen: Choices, record: DecisionRecord | None) -> str:
    """Describe a stored decision's score, and the user's mean score in the run."""
    assert chosen.run and chosen.stored and record
    alike = [
        other
        for other in chosen.stored.records
        if (other.method, other.engine, other.condition, other.setting)
        == (record.method, record.engine, record.condition, record.setting)
    ]
    ndcg = chosen.run.spec.get("ndcg", "standard")
    metrics = record.setting.metrics
    own = score(record.instance, record.decision, ndcg)
    metric = st.query_params.get("metric", "")
    pooled = ""
    if metric in metrics and metric not in own:
        name = metric_name(metric).lower()
        pooled = f"the {name} pools all of a user's answers, and this question is one part of it · "
    if metric not in own:
        metric = metrics[0]
    number = metric_words(metric).number
    scored = f"{metric_words(metric).title.lower()} {number(own[metric])}"
    text = f"{pooled}as run {chosen.run.id} scored it: {scored}"
    if len(alike) == 1 or record.instance.question.scale:  # errors are pooled, not averaged
        return text
    mean = fmean(score(other.instance, other.decision, ndcg)[metric] for other in alike)
    return f"{text}, and {number(mean)} over this user's {len(alike)} questions"
