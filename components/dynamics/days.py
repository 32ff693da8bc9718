"""The chart of personas' ratings day by day, and the texts behind the day that is clicked."""

from html import escape

import pandas as pd
import streamlit as st

from core.charts.theme import BLUE, GREY
from core.experiments.psydybench.figures import trajectories
from core.experiments.psydybench.norms import TRAITS, State, all_states, label
from core.experiments.psydybench.personas.texts import reactivity_notes
from core.experiments.psydybench.results import PersonaUnit, Scorecard, StoredText
from core.experiments.psydybench.shown import DynamicsResults, FileResults, ratings_by_rater

from ..common.calls import call_button
from ..common.charts import show
from ..common.text import section, tag
from ..shell import address

_HUMAN = "human-norms"
_CHART = "trajectories"
_STYLE = """<style>
.ts-day { grid-template-columns: minmax(0, 4fr) minmax(0, 5fr) minmax(0, 3fr); }
.ts-reading { max-height: 38rem; overflow-y: auto; overflow-wrap: anywhere; line-height: 1.45;
  padding-bottom: 1.5rem; mask-image: linear-gradient(to top, transparent, #000 2rem); }
.ts-reading p { margin: 0 0 0.6rem; font-size: inherit; }
.ts-reading .ts-tag { margin: 0 0.3rem 0 0; }
</style>"""


def days(results: DynamicsResults, card: Scorecard) -> None:
    """Draw a rater's ratings over the days, with pickers for the state, the persona and the day."""
    by_rater = ratings_by_rater(results)
    ratings = by_rater[card.name]
    people = results.cached(("people", card.name), lambda: sorted(ratings["persona_id"].unique()))
    section(
        "Day by day",
        "Each line is a persona. People keep their own level and move around it. Click a point to "
        "open that day.",
    )
    names = [name for name in all_states() if name in ratings]
    state = address.read("state", names)
    persona = address.read("persona", people)
    of_persona = ratings.loc[ratings["persona_id"] == persona]
    rated_days = [str(day) for day in sorted(set(of_persona["day"]))]
    day = address.read("day", rated_days)
    with st.container(horizontal=True):
        st.selectbox("State", names, format_func=label, **address.bound("state", state))
        st.selectbox("Persona", people, **address.bound("persona", persona, clears=("day",)))
        st.selectbox("Day", rated_days, **address.bound("day", day))
    shown = {card.label: ratings}
    if _HUMAN in by_rater and card.name != _HUMAN:
        shown["Drawn from the human norms (reference)"] = by_rater[_HUMAN]
    figure = results.cached(
        (_CHART, card.name, state, persona, day),
        lambda: trajectories(shown, all_states()[state], persona, int(day)),
    )
    show(figure, _CHART, on_select=_open_point, selection_mode="points")
    if not isinstance(results, FileResults):
        _texts(results.units(PersonaUnit)[persona], int(day), card, of_persona)


def _open_point() -> None:
    for point in st.session_state[_CHART].selection.points[:1]:
        if persona := point.get("customdata"):
            st.query_params.update(persona=str(persona), day=str(point["x"]))


def _texts(unit: PersonaUnit, number: int, card: Scorecard, ratings: pd.DataFrame) -> None:
    """Draw the persona's portrait, the diary of day `number` and its rating, side by side."""
    persona = unit.persona
    portrait = unit.portrait
    day = next(day for day in unit.days if day.day == number)
    wanted = (card.engine, card.prompt, number)
    given = [r for r in unit.ratings if (r.engine, r.prompt, r.day) == wanted]
    rating = given[0] if given else None
    values = ratings[ratings["day"] == number].iloc[0].dropna()
    traits = " · ".join(f"{label(trait)} {persona[trait]:.1f}" for trait in TRAITS)
    who = _text(portrait) + f"<p><i>{escape(' '.join(reactivity_notes(persona)))}</i></p>"
    reasons = rating.reasons if rating else {}
    answers = "".join(
        _answer(state, values[name], persona[f"baseline_{name}"], reasons.get(name, ""))
        for name, state in all_states().items()
        if name in values
    )
    why = "Not rated."
    if rating and rating.invalid:
        why = f"The reply was unusable: {rating.invalid}."
    by = f"By {card.name}" if given else "A reference reads nothing"
    panels = (
        (f"{persona['name']}, {unit.persona_id}", traits, who, GREY),
        (
            f"Day {number}, {day.weekday}",
            f"Written as a {day.day_type} day",
            _text(day),
            GREY,
        ),
        ("The rating", by, answers or f"<p>{escape(why)}</p>", BLUE),
    )
    columns = "".join(_column(*panel) for panel in panels)
    st.html(f'{_STYLE}<div class="ts-columns ts-day">{columns}</div>')
    calls = [*day.calls, *portrait.calls]
    if rating:
        calls = [*rating.calls, *calls]
    call_button(calls, key="dynamics-calls", label="Prompts and replies")


def _answer(state: State, value: float, baseline: float, reason: str) -> str:
    tags = tag(f"{value:g} of {state.high:g}", "info") + tag(f"baseline {baseline:.1f}")
    return f"<p><b>{state.label}</b><br>{tags}<br>{escape(reason)}</p>"


def _text(written: StoredText) -> str:
    text = written.text or f"This could not be written: {written.invalid}."
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>'


def _column(title: str, context: str, body: str, colour: str) -> str:
    return (
        f'<div class="ts-column" style="--method: {colour}"><h3>{escape(title)}</h3>'
        f'<p class="ts-context">{escape(context)}</p>'
        f'<div class="ts-reading" tabindex="0">{body}</div></div>'
    )
