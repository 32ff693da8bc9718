"""From a score to the users behind it, and from a user's score to their decisions."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from core.experiments.evaluation.by_user import UserScores
from core.experiments.explanation.stored_user import UNEXPLAINED, asked_as
from core.runs.scoring.results import EvaluationUnit
from core.workspace.results import Results

from ..runs.sections import Click
from ..shell.choices import current, go


def score_clicks(results: Results) -> dict[str, Click]:
    """Say what a click does on each chart and table of an evaluation or a study."""
    on_score = Click("Click a score to open that user's decisions.", partial(_open_cell, results))
    return {
        "scores": Click("Click a dot for each user's score.", _list_users),
        "slices": Click("Click a dot to list its users below.", _list_slice),
        "users": Click("Click a dot to open that user's decisions.", partial(_open_dot, results)),
        "user-scores": on_score,
        "losses": on_score,
    }


def _list_users(clicked: Sequence[str]) -> None:
    metric, test = clicked
    st.query_params.update({"view": "users", "metric": metric})
    if test:
        st.query_params["test"] = test


def _list_slice(clicked: Sequence[str]) -> None:
    st.query_params["within"] = clicked[0]


def _open_dot(results: Results, users: UserScores, clicked: Sequence[str]) -> None:
    user, method = clicked
    _open_decisions(results, users, user, method)


def _open_cell(results: Results, users: UserScores, row: pd.Series, column: str) -> None:
    usual = next((name for name, key in users.keys.items() if key.method == "apg"), None)
    method = column if column in users.keys else usual or next(iter(users.keys))
    _open_decisions(results, users, row["User"], method)


def _open_decisions(results: Results, users: UserScores, user: str, method: str) -> None:
    """Go to the first of the instances that a user's score is made of. `method` is a label."""
    key = users.keys[method]
    test = key.condition or results.spec.negatives
    where: dict[str, str | None]
    if results.run:
        where = {"run": results.run.id, "condition": test}
    else:
        partner = _partner(results, user) if key.method == "swapped" else None
        where = {"run": None, "negatives": test, "partner": partner}
    go(
        "decisions",
        user=user,
        task=key.setting.task,
        method=key.method,
        engine=current().engine.name if key.method in UNEXPLAINED else asked_as(key.engine),
        picks=str(key.setting.picks),
        size=str(key.setting.size) if len({k.setting.size for k in users.cells}) > 1 else None,
        metric=users.metric,
        **where,
    )


def _partner(results: Results, user: str) -> str | None:
    """Find whose profile a preview gave the user. No run stores that, so the address has to."""
    plays = results.units(EvaluationUnit)[user].plays
    swapped = next(play for play in plays if play.method == "swapped")
    profile = results.workspace.profiles.find(swapped.profile)
    return profile.user if profile else None
