"""Shows a decision with its explanation: how each trait helped or hurt each candidate."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from core.agents.explaining import (
    Explanation,
    TraitContribution,
    explain_decision,
    explanation_workload,
)
from core.agents.explaining.explanation import as_instance
from core.agents.explaining.report import contribution_table
from core.agents.explaining.verdict import SMALLEST_SHOWN, Explained
from core.domain import (
    Decision,
    EngineSpec,
    Instance,
    Item,
    Json,
    LimitReached,
    Persona,
    Question,
)
from core.domain.wording import count
from core.engines import Engine
from core.runs.context import RunContext

from ..common import web
from ..common.kept import kept
from ..common.launch import paid
from ..common.tables import downloads
from ..common.text import item_details, lead, plain
from ..shell.choices import current


def explanation_panel(
    engine: EngineSpec,
    persona: Persona,
    asked: Question | Instance,
    decision: Decision,
    *,
    key: str = "explanation",
    who: str = "The agent",
    item: str | None = None,
    obstacle: str = "",
    on_try: Callable[[Mapping[str, str | None]], None] | None = None,
    through: Callable[[Engine], Engine] = lambda engine: engine,
    wording: Callable[[Instance, Persona, Decision, Explanation | None], Explained] = Explained,
) -> None:
    """Draw a valid `decision` that `engine` made, with a headline and its explanation.

    `item` is the candidate to select first. An `obstacle` is a reason to show instead of an
    explanation. `on_try` is called with the trait changes that would flip a candidate, when the
    visitor asks to try them. A question that belongs to no task, such as a browsing page, needs
    `through` to adapt the engine, and may have its own `wording`.
    """
    instance = as_instance(asked)
    sentence = st.container()
    found = None
    if not persona.traits:
        obstacle = obstacle or "This agent has no traits, so none can have helped or hurt."
    explain = partial(_explained, engine, through, persona, instance, decision)
    if not obstacle and current().refusal:
        try:
            found = explain(current().context())
        except LimitReached:
            obstacle = "Explaining it would take new model calls, and none are made from here."
    elif not obstacle:
        found = paid(
            "Explain this decision",
            explain,
            partial(explanation_workload, engine, persona, instance, decision, current().dataset),
            key=f"{key}-ask",
            capped=True,
        )
    explained = wording(instance, persona, decision, found)
    with sentence:
        lead(explained.headline(who))
    items = {candidate.id: candidate for candidate in instance.question.candidates}
    missing = obstacle or "Explaining takes more model calls, so it waits for your click."
    sizes = [abs(c.value) for c in found.contributions] if found else []
    data = {
        "candidates": [_candidate(explained, items[one], missing) for one in explained.ordered],
        "selected": item if item in items else explained.focus,
        "unit": found.unit.capitalize() if found else "",
        "reach": 1.15 * max([2 * SMALLEST_SHOWN, *sizes]),
        "editable": bool(on_try),
    }
    tried = web.draw("explanation", data, key=key, reports=["tried"]).tried
    if not found:
        return
    if on_try and tried and (flip := found.flip_of(tried)):
        on_try(flip.changes)
    st.caption(plain(f"Click a candidate. {explained.method}"))
    downloads(contribution_table(explained), f"{key}-contributions")


def _explained(
    engine: EngineSpec,
    through: Callable[[Engine], Engine],
    persona: Persona,
    instance: Instance,
    decision: Decision,
    context: RunContext,
) -> Explanation:
    """Explain a decision, or return the explanation that was cached for it."""
    chosen = current()
    decider = through(context.engine(engine))
    run_id = chosen.run.id if chosen.run else None
    inputs = (run_id, decider.identity, persona, instance, decision)
    explain = partial(explain_decision, decider, persona, instance, decision)
    return kept("explanation", chosen.dataset, inputs, explain)


def _candidate(explained: Explained, item: Item, missing: str) -> Json:
    """Build one candidate's data for `explanation.js`. `missing` replaces an explanation."""
    found = explained.explanation
    contributions = found.of_item(item.id) if found else []
    shown = [one for one in contributions if abs(one.value) >= SMALLEST_SHOWN]
    if shown:
        rest = explained.unaided(item.id)
        if hidden := len(explained.persona.traits) - len(shown):
            rest = f"{count(hidden, 'other trait')} made next to no difference. {rest}"
    elif found:
        rest = explained.reason(item.id)
    else:
        rest = missing
    return _marks(explained.instance, explained.decision, item.id) | {
        "id": item.id,
        "title": item.label,
        "details": item_details(item),
        "status": explained.status(item.id),
        "remedy": explained.remedy(item.id),
        "flips": bool(found and found.flip_of(item.id)),
        "bars": [_bar(one, explained.texts[one.trait]) for one in shown],
        "rest": rest,
    }


def _marks(instance: Instance, decision: Decision, item: str) -> Json:
    """Mark a candidate with the agent's answer (`value`) and how it compares with the truth."""
    real = item in instance.positives
    picked = item in decision.items
    tag = ""
    tone = "good"
    if instance.question.scale:
        value = f"{decision.ratings[item]:.1f}"
        if real:
            tag = f"true {instance.ratings[item]:g}"
        elif picked:
            tag = "picked"
        real = False  # every rated item is real, so none is highlighted
    elif instance.question.picks:
        value = "✓" if picked else ""
        if real:
            tag = "found" if picked else "missed"
        elif picked and instance.positives:
            tag = "wrong"
        if tag != "found":
            tone = "warn"
    else:
        place = decision.items.index(item) + 1
        value = str(place)
        picked = place == 1
        if real:
            tag = "real"
    return {"value": value, "tag": tag, "tone": tone, "real": real, "picked": picked}


def _bar(found: TraitContribution, text: str) -> Json:
    """Build the data of the bar that shows one trait's contribution."""
    spread = found.low is not None and found.low != found.high
    interval = f", with a 95% interval of {found.low:+.2f} to {found.high:+.2f}" if spread else ""
    return found.to_json() | {
        "text": text,
        "clear": found.clear,
        "label": f"{found.value:+.1f}".replace("-", "−"),
        "hint": f"{found.value:+.2f}{interval}",
    }
