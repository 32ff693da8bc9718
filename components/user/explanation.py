"""Any decision with its explanation: the candidates, what each trait did to them, and the flips."""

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
    digest,
)
from core.domain.wording import count
from core.engines import Engine
from core.runs.context import RunContext

from ..common import web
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
    """A lead sentence, and under it the usable `decision` that `engine` made, explained.

    `item` is the candidate to show first. An `obstacle` is shown in place of an explanation.
    `on_try` is given the changes of a flip that the visitor wants to try. A question that is no
    task's is put `through` an adapter of the engine, and may have a `wording` of its own.
    """
    instance, sentence = as_instance(asked), st.container()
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
    chosen, decider = current(), through(context.engine(engine))
    source = str(chosen.dataset.folder), chosen.dataset.description, chosen.run and chosen.run.id
    key = digest(source, decider.identity, repr((persona, instance, decision)))
    return _once(key, partial(explain_decision, decider, persona, instance, decision))


@st.cache_resource(max_entries=64, show_spinner=False)
def _once(key: str, _make: Callable[[], Explanation]) -> Explanation:
    return _make()


def _candidate(explained: Explained, item: Item, missing: str) -> Json:
    instance, decision, found = explained.instance, explained.decision, explained.explanation
    real, picked = item.id in instance.positives, item.id in decision.items
    if instance.question.scale:
        mark = {"value": f"{decision.ratings[item.id]:.1f}", "tone": "good"}
        mark["tag"] = f"true {instance.ratings[item.id]:g}" if real else "picked" * picked
        real = False
    elif instance.question.picks:
        tag = ("found" if picked else "missed") if real else "wrong" * picked
        mark = {"value": "✓" * picked, "tag": tag if instance.positives else ""}
        mark["tone"] = "good" if tag == "found" else "warn"
    else:
        place = decision.items.index(item.id) + 1
        mark, picked = {"value": str(place), "tag": "real" * real, "tone": "good"}, place == 1
    shown = [c for c in found.of_item(item.id) if abs(c.value) >= SMALLEST_SHOWN] if found else []
    hidden = len(explained.persona.traits) - len(shown)
    rest = f"{count(hidden, 'other trait')} made next to no difference. " if hidden else ""
    rest += explained.unaided(item.id)
    return mark | {
        "id": item.id,
        "title": item.label,
        "details": item_details(item),
        "real": real,
        "picked": picked,
        "status": explained.status(item.id),
        "remedy": explained.remedy(item.id),
        "flips": bool(found and found.flip_of(item.id)),
        "bars": [_bar(one, explained.texts[one.trait]) for one in shown],
        "rest": rest if shown else explained.reason(item.id) if found else missing,
    }


def _bar(found: TraitContribution, text: str) -> Json:
    spread = found.low is not None and found.low != found.high
    interval = f", with a 95% interval of {found.low:+.2f} to {found.high:+.2f}" if spread else ""
    return found.to_json() | {
        "text": text,
        "clear": found.clear,
        "label": f"{found.value:+.1f}".replace("-", "−"),
        "hint": f"{found.value:+.2f}{interval}",
    }
