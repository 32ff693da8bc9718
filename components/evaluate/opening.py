"""From a score to the decisions behind it."""

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure
from streamlit.delta_generator import DeltaGenerator

from core.experiments.explanation.stored_user import UNEXPLAINED, asked_as
from core.runs.scoring.figures import label
from core.runs.scoring.results import Entrant, EvaluationUnit, Score
from core.runs.scoring.scores import Key
from core.runs.scoring.wording import several_engines

from ..common.charts import show
from ..common.tables import table
from ..shell import address
from ..shell.choices import current, go, workspace
from .results import Results


def cells_of(results: Results, metric: str, condition: str = "") -> list[Key]:
    """Each method's cell of the results on a metric."""
    if results.condition is not None:  # one test of an evaluation, whose cells are its own
        return [key for key in results.cells if metric in key.setting.metrics]
    return [k for k in results.cells if k.condition == condition and metric in k.setting.metrics]


def open_decisions(results: Results, user: str, key: Key, metric: str) -> None:
    """Go to the first of the user's instances that the score is made of."""
    setting, run = key.setting, results.run
    sizes = {other.setting.size for other in results.cells}
    go(
        "decisions",
        run=run.id if run else None,
        user=user,
        task=setting.task,
        method=key.method,
        engine=current().engine.name if key.method in UNEXPLAINED else asked_as(key.engine),
        picks=str(setting.picks),
        size=str(setting.size) if len(sizes) > 1 else None,
        condition=(key.condition or run.settings.negatives) if run else None,
        negatives=None if run else key.condition or results.summary.negatives,
        partner=_partner(results, user) if key.method == "swapped" and not run else None,
        metric=metric,
    )


def _partner(results: Results, user: str) -> str | None:
    """Whose profile a preview gave the user. No run stores that, so the address has to."""
    plays = EvaluationUnit.model_validate(results.units()[user]).plays
    profile = workspace().profiles.find(next(p.profile for p in plays if p.method == "swapped"))
    return profile.user if profile else None


def show_scores(figure: Figure, key: str) -> None:
    """A chart of mean scores. A click on one opens the users' scores that it is the mean of."""

    def open_users() -> None:
        for point in st.session_state[key].selection.points:
            if score := point.get("customdata"):
                metric, test = score
                st.query_params.update({"view": "users", "metric": metric})
                st.query_params.update({"test": test} if test else {})

    show(figure, key, on_select=open_users, selection_mode="points")


def user_table(results: Results, metric: str, condition: str = "") -> None:
    """Users down the side and methods along the top. A click on a score opens its decisions."""
    keys, several = cells_of(results, metric, condition), several_engines(results.rows)
    columns = {label(Entrant(engine=k.engine, method=k.method), several): k for k in keys}
    scores = {}
    for name, key in columns.items():
        totals = results.cells[key].every
        scores[name] = pd.Series(totals.by_user(metric), list(totals.rows))
    wide = pd.DataFrame(scores).round(3).rename_axis("User").reset_index()
    picked = table(
        wide,
        "user-scores",
        caption=f"{metric} by user. {results.about}",
        key=f"user-table-{metric}-{condition}",
        on_select="rerun",
        selection_mode="single-cell",
    )
    for row, column in picked.selection.cells:
        open_decisions(results, wide["User"][row], columns.get(column, keys[0]), metric)


def opened_user_list() -> DeltaGenerator | None:
    """The expander for `user_table`, if it is open. The address keeps that, so Back does too."""
    panel = st.expander(
        "Every user's score", **address.bound("listed", "listed" in st.query_params)
    )
    return panel if panel.open else None


def study_users(results: Results) -> None:
    """Each user's score under one of a stored study's conditions."""
    if not results.run or not (panel := opened_user_list()):
        return
    with panel:
        rows = [r for r in results.rows if cells_of(results, r.metric, _condition(r))]
        conditions = list(dict.fromkeys(_condition(row) for row in rows))
        if not conditions:
            st.caption("No agent makes a decision in this study.")
            return
        metrics = list(dict.fromkeys(row.metric for row in rows))
        with st.container(horizontal=True):
            condition, metric = _picker("condition", conditions), _picker("metric", metrics)
        user_table(results, metric, condition)


def _condition(row: Score) -> str:
    """A study of engines lists each engine as a condition, which its instances do not have."""
    return "" if row.condition == row.engine else row.condition


def _picker(name: str, options: list[str]) -> str:
    value = address.read(name, options, elsewhere=[st.query_params.get(name, "")])
    if len(options) > 1:
        bound = address.bound(name, value, among=options)
        st.selectbox(name.capitalize(), options, width=280, **bound)
    return value
