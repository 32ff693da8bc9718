"""The view of each user's score, from which a page opens that user's decisions."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...charts.sections import Chart, Lead, Part, Section, Table
from ...charts.theme import GREY, colour, escape, style, tint
from ...domain import method_name
from ...recommenders.references import REFERENCES
from ...runs.scoring.figures import label, metric_title
from ...runs.scoring.results import Entrant
from ...runs.scoring.scores import LOWER_IS_BETTER, Cells, Key
from ...runs.scoring.verdict import ranked, unavailable
from ...runs.scoring.wording import entrant_name, metric_words
from .one_test import OneTest

MOST_DOTS = 1000


@dataclass(frozen=True)
class UserScores:
    """Each user's score on one metric, under one condition. `keys` has the methods by label."""

    cells: Cells
    metric: str
    keys: dict[str, Key]

    @classmethod
    def of(cls, cells: Cells, metric: str, several: bool) -> "UserScores":
        """Take every method in `cells` that has this metric."""
        keys = {key_label(key, several): key for key in cells if metric in key.setting.metrics}
        return cls(cells, metric, keys)

    def scores(self, key: Key) -> pd.Series:
        """One method's scores, by user."""
        totals = self.cells[key].every
        return pd.Series(totals.by_user(self.metric), index=list(totals.rows))

    def table(self, folded: bool = True) -> Table:
        """Make a table with a row for each user and a column for each method."""

        def frame() -> pd.DataFrame:
            columns = {name: self.scores(key) for name, key in self.keys.items()}
            return pd.DataFrame(columns).round(3).rename_axis("User").reset_index()

        return Table("user-scores", frame, "Every user's score", folded, subject=self)


def key_label(key: Key, several: bool) -> str:
    """Name a cell's method as an axis does."""
    return label(Entrant(engine=key.engine, method=key.method), several)


def user_parts(test: OneTest) -> list[Part]:
    """Lay out every user's score, for one metric at a time."""
    return [test.by_metric(partial(_of_metric, test))]


def _of_metric(test: OneTest, metric: str) -> list[Part]:
    users = UserScores.of(test.cells, metric, test.several)
    caption = "A dot is a user, and a grey line the median."
    if any(row.users > MOST_DOTS for row in test.rows if row.metric == metric):
        caption += f" Each method has {MOST_DOTS:,} dots, spread evenly from its worst to its best."
    chart = Chart("users", partial(users_figure, users), caption, subject=users)
    return [Section("By user", [Lead(_range(test, users)), chart]), Section("", [users.table()])]


def _range(test: OneTest, users: UserScores) -> str:
    """Say how much the best method's score differs from user to user."""
    metric = users.metric
    best = min(ranked(test.rows, metric), key=lambda row: row.method in REFERENCES)
    if best.users < 2:
        return unavailable(metric)
    scores = users.scores(users.keys[label(best, test.several)])
    scores = scores.sort_values(ascending=metric in LOWER_IS_BETTER, kind="stable")
    words = metric_words(metric)
    quartiles = dict.fromkeys(map(words.number, scores.quantile([0.25, 0.75])))
    middle = words.claim.format(" to ".join(quartiles))
    return (
        f"For the middle half of users, {entrant_name(best, test.several)} {middle}. It plays user "
        f"{scores.index[0]} best ({words.number(scores.iloc[0])}) and user {scores.index[-1]} "
        f"worst ({words.number(scores.iloc[-1])})."
    )


def users_figure(users: UserScores) -> go.Figure:
    """A dot for each user and method. A dot's `customdata` is its user and its method's label.

    Past `MOST_DOTS` users, the dots are those at even steps from the lowest score to the highest.
    """
    words = metric_words(users.metric)
    by_method = {name: users.scores(key) for name, key in users.keys.items()}
    spread = float(np.ptp(np.concatenate(list(by_method.values())))) or 1.0
    figure = go.Figure()
    for height, (name, scores) in enumerate(by_method.items()):
        method = users.keys[name].method
        median = float(scores.median())
        if len(scores) > MOST_DOTS:
            places = np.linspace(0, len(scores) - 1, MOST_DOTS).round().astype(int)
            scores = scores.sort_values(kind="stable").iloc[places]
        across, up = _swarm(scores.to_numpy(), spread)
        figure.add_scatter(
            x=across.round(4).tolist(),
            y=(height + up).round(3).tolist(),
            mode="markers",
            marker={"color": tint(colour(method), 0.85), "size": 8 if len(scores) <= 80 else 6},
            customdata=[[user, name] for user in scores.index],
            hovertext=[
                f"User {escape(str(user))}<br>{escape(method_name(method))}: {words.number(score)}"
                for user, score in scores.items()
            ],
            hoverinfo="text",
        )
        ends = {"x0": median, "x1": median, "y0": height - 0.44, "y1": height + 0.44}
        figure.add_shape(type="line", line={"color": GREY, "width": 2}, layer="below", **ends)
    methods = len(by_method)
    figure.update_xaxes(
        tickformat=".0%" if words.percent else "",
        title=escape(metric_title(users.metric, " · ")),
        showgrid=True,
        zeroline=False,
        fixedrange=True,
    )
    figure.update_yaxes(
        tickvals=list(range(methods)),
        ticktext=[escape(name, 30) for name in by_method],
        tickfont_size=13,
        range=[methods - 0.5, -0.5],
        showgrid=False,
        zeroline=False,
        fixedrange=True,
    )
    style(figure, 90 + max(76, 300 // methods) * methods, legend=False)
    return figure.update_layout(clickmode="event+select", dragmode=False, hovermode="closest")


def _swarm(scores: np.ndarray, spread: float) -> tuple[np.ndarray, np.ndarray]:
    """Where to draw each score, so that users with about the same one can each be clicked.

    They stand in columns, which spill sideways by less than half the way to the next score.
    """
    step = spread / 110
    slots = np.round(scores / step)
    piles = pd.Series(scores).groupby(slots)
    size = piles.transform("size").to_numpy()
    place = piles.cumcount().to_numpy()
    room = int(np.clip(np.diff(np.unique(slots)).min(initial=9) - 2, 1, 7))
    columns = np.minimum(np.ceil(size / 6), room)
    height = np.ceil(size / columns)
    across = (place % columns - (columns - 1) / 2) * step
    up = (place // columns - (height - 1) / 2) * min(0.125, 0.84 / height.max())
    return scores + across, up
