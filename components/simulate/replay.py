"""One user's sessions in two arms, side by side and page by page."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape
from itertools import zip_longest

import streamlit as st

from core.agents.browsing.explaining import ExplainedPick
from core.domain import Item, Memory, Page
from core.domain.wording import count
from core.experiments.simulation.replay import Replay
from core.experiments.simulation.results import SimulationSummary, SimulationUnit
from core.experiments.simulation.spec import SimulationSpec
from core.experiments.simulation.tables import arm_order
from core.workspace.results import Results

from ..common.calls import call_button
from ..common.errors import explained
from ..common.text import item_details, lead, plain, rows_html, tag
from ..shell import address
from ..shell.choices import Choices, current
from ..user.explanation import explanation_panel

_PICKS_RECALLED = 3
_FOREIGN = "Explaining takes this run's model, which is not among yours on the Models page."
_CHANGED = "The engine has changed since this run, so it can no longer repeat this pick."


def replay_view(chosen: Choices, results: Results[SimulationSpec, SimulationSummary]) -> None:
    """Draw the sessions of the user and the two arms that the address names."""
    assert results.dataset
    labels = results.summary.arms
    order = arm_order(results.summary)
    units = results.units(SimulationUnit)
    users = list(units)
    user = chosen.user
    if user not in users:
        st.query_params["user"] = users[0]
        st.rerun()  # so that the sidebar names the same user
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox("User in this test", users, **address.bound("user", user, among=["replay"]))
        arm = _picker("arm", "Recommender", order, order[0], labels.__getitem__)
        rest = [name for name in order if name != arm]
        other = _picker("other", "Beside", rest, rest[-1], labels.__getitem__)
        rounds = [str(number + 1) for number in range(results.spec.rounds)]
        number = int(_picker("round", "Round", rounds, "1")) if len(rounds) > 1 else 1
        replay = Replay(results.spec, results.dataset, units[user])
        with st.popover("Profile", icon=":material/person:"):
            traits = [(trait.text, "") for trait in replay.unit.persona.traits]
            st.html(rows_html(traits or [("This agent has no traits.", "")]))
    if replay.unit.left_out:
        lead(f"This user was left out. {replay.unit.left_out}")
        return
    arms = (arm, other)
    for column, name in zip(st.columns(2), arms, strict=True):
        column.html(_outcome(replay, name, labels[name], number))
    for at, pair in enumerate(zip_longest(*(replay.pages(name, number) for name in arms)), 1):
        for side, (column, seen) in enumerate(zip(st.columns(2), pair, strict=True)):
            if seen:
                with column.container(border=True, gap="xsmall", height="stretch"):
                    title = f"{labels[arms[side]]}, page {at}"
                    _page(replay, arms[side], title, seen[0], seen[1], key=f"{side}-{at}")


def _picker(
    name: str, label: str, options: Sequence[str], default: str, text: Callable[[str], str] = str
) -> str:
    value = address.read(name, options, default, elsewhere=[st.query_params.get(name, "")])
    st.selectbox(label, options, format_func=text, **address.bound(name, value, among=options))
    return value


def _outcome(replay: Replay, arm: str, label: str, number: int) -> str:
    session = replay.session(arm, number)
    trial = replay.unit.trials[arm]
    facts = []
    if session and session.usable:
        picks = sum(len(page.reaction.picks) for page in session.pages)
        unpicked = "" if picks else " (with all that was shown, picked or not)"
        facts.append(f"Satisfaction {session.satisfaction:.2f}{unpicked}")
        facts.append(f"picked {picks} of {len(session.shown)}")
    if trial.real is not None:
        real = "real rating {:.1f} for" if replay.spec.truth else "the person chose {:g} of"
        facts.append(f"{real.format(trial.real)} its first {trial.served}")
    return (
        f'<div class="ts-column" style="--method: #2b86cc"><h3>{escape(label)}</h3>'
        f'<p class="ts-paragraph">{escape(" · ".join(facts))}</p>'
        f'<p class="ts-context">{escape(replay.ending(arm, number))}</p></div>'
    )


def _page(replay: Replay, arm: str, title: str, page: Page, memory: Memory, key: str) -> None:
    reaction = page.reaction
    evidence = replay.unit.trials[arm].evidence
    st.html(f'<b>{escape(title)}</b><p class="ts-context">{escape(_remembered(memory))}</p>')
    real = partial(_real, evidence, bool(replay.spec.truth))
    for item in page.picked:
        rating = f" :blue-badge[rated {reaction.ratings[item.id]:g}]" if reaction.ratings else ""
        truly = f" :green-badge[{real(item)}]" if real(item) else ""
        if st.button(
            f"**{plain(item.label)}**{rating}{truly} :blue[Why?]",
            key=f"pick-{key}-{item.id}",
            type="tertiary",
            icon=":material/check_circle:",
            help=plain(item_details(item)) or None,
        ):
            _explain(replay, page, memory, item.id)
    passed = [
        (item.label, (tag(real(item), "good") if real(item) else "") + tag("passed over"))
        for item in page.items
        if item not in page.picked and not reaction.invalid
    ]
    words = reaction.invalid or f"{reaction.why} {reaction.mood}"
    step = tag("goes on", "info") if reaction.stays else tag("leaves", "warn")
    if reaction.invalid:
        step = ""
    st.html(f'{rows_html(passed)}<p class="ts-paragraph"><i>{escape(words)}</i> {step}</p>')
    call_button(reaction.calls, key=f"call-{key}")


def _real(evidence: Mapping[str, float], rated: bool, item: Item) -> str:
    if item.id not in evidence:
        return ""
    return f"really rated {evidence[item.id]:g}" if rated else "chosen in your log"


def _remembered(memory: Memory) -> str:
    if not memory.pages:
        notes = [f"Round {number}: {note}" for number, note in enumerate(memory.notes, 1)]
        return f"Remembers: {' '.join(notes)}" if notes else "Remembers nothing yet."
    picks = [item.label for page in memory.pages for item in page.picked]
    seen = count(sum(len(page.items) for page in memory.pages), "item")
    latest = f", lately {'; '.join(picks[-_PICKS_RECALLED:])}" if picks else ""
    return f"Remembers seeing {seen} and picking {len(picks) or 'none'}{latest}."


@st.dialog("Why this pick?", width="large")
def _explain(replay: Replay, page: Page, memory: Memory, item: str) -> None:
    with explained():
        spec = replay.spec.engine
        readiness = replay.unit.readiness
        revisit = replay.revisit(current().context().engine(spec), page, memory)
        # An imported run names its sender's model and address, which are never called from here.
        ours = {(known.name, known.base_url) for known in current().workspace.engines.list()}
        obstacle = "" if revisit.repeatable else _CHANGED
        if spec.paid and (spec.name, spec.base_url) not in ours:
            obstacle = _FOREIGN
        explanation_panel(
            spec,
            replay.unit.persona,
            revisit.question,
            revisit.decision,
            item=item,
            obstacle=obstacle,
            through=revisit.through,
            wording=partial(
                ExplainedPick, pick=item, bar=readiness.least_appeal if readiness else None
            ),
        )
