"""The view of where a method fails, and on whom it loses to another."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from ....charts.intervals import Mark, interval_panels
from ....charts.sections import Chart, Lead, Part, Section, Switch, Table, choice
from ....charts.theme import BLUE, GREY, VERMILION, escape
from ....domain.wording import count, with_interval
from ....runs.scoring.figures import metric_title
from ....runs.scoring.scores import Key
from ....runs.scoring.wording import entrant_name, metric_words
from ..by_user import UserScores, key_label
from ..one_test import OneTest
from .breakdown import FEWEST_USERS, Breakdown, Slice, sliceable
from .cuts import CUTS
from .losses import contenders, losses, usual_rival
from .stored import breakdown_of

_DIFFERING = "Those that differ"
_EVERYONE = "everyone"
_LOSSES_SHOWN = 20
_CAPTION = (
    "Red is really worse than the rest and blue really better, after allowing for the number of "
    "slices looked at; a hollow dot may be luck. Lines are 95% intervals. Slices overlap, so "
    "several may show one weakness."
)


def slice_parts(test: OneTest) -> list[Part]:
    """Lay out one method's score by slice, starting with the best method."""
    return [test.by_metric(partial(_by_method, test), sliceable(test.metrics))]


def _by_method(test: OneTest, metric: str) -> list[Part]:
    keys = {
        f"{key.method}@{key.engine}" if test.several else key.method: key
        for key in contenders(test.rows, test.cells, metric)
    }
    labels = {name: key_label(key, test.several) for name, key in keys.items()}
    return [choice("of", "Method", labels, partial(_of_method, test, metric, keys))]


def _of_method(test: OneTest, metric: str, keys: Mapping[str, Key], name: str) -> list[Part]:
    key = keys[name]
    found = breakdown_of(test.results, key, metric)
    title = test.titled("Where it fails")
    lead = Lead(test.results.names.prose(verdict(found, test.several)))
    parts: list[Part] = [_by_cut(title, lead, found) if found.slices else Section(title, [lead])]
    if len(keys) > 1:
        parts.append(_by_rival(test, found, keys, key))
    if found.slices:
        table = Table("every-slice", partial(_slice_table, found))
        parts.append(Section("Every slice", [table], "Those that differ come first.", folded=True))
    return parts


def verdict(found: Breakdown, several: bool = False) -> str:
    """Write one sentence, on the slice that differs most for the worse."""
    name = entrant_name(found, several)
    users = count(found.users, "user")
    if not found.slices:
        return (
            f"There is too little to break down in {users}: a slice takes {FEWEST_USERS} users, "
            "and as many outside it."
        )
    if not found.real:
        return (
            f"No weak spot shows for {name}: with {users}, none of the {len(found.slices)} slices "
            "differs from the rest by more than luck."
        )
    first = found.real[0]
    words = metric_words(found.metric)
    how = "does worst" if first.worse else "shows no weak spot, and does best"
    claim = words.claim.format(words.number(first.mean))
    there = with_interval(claim, first.low, first.high, words.number, "sentence")
    elsewhere = words.number(first.rest)
    return f"{name} {how} on {first.whom}: there it {there}, against {elsewhere} elsewhere."


def _by_cut(title: str, lead: Lead, found: Breakdown) -> Switch:
    """Offer the slices that differ, and then all the slices of each cut."""
    groups = {_DIFFERING: found.real}
    for cut in CUTS:
        groups[cut] = [one for one in found.slices if one.by == cut]

    def lay_out(name: str) -> list[Part]:
        figure = partial(_slices_figure, found, groups[name])
        shown = f"Shown: {len(groups[name])} of the {len(found.slices)} slices."
        caption = " ".join([shown, _CAPTION, *found.notes])
        return [Section(title, [lead, Chart("slices", figure, caption)])]

    return choice("cut", "Slices", {name: name for name in groups if groups[name]}, lay_out)


def _slices_figure(found: Breakdown, slices: Sequence[Slice]) -> go.Figure:
    """A click on a dot reports its slice's `key`."""
    words = metric_words(found.metric)
    panel = metric_title(found.metric, ", ")
    marks = []
    for one in slices:
        score = with_interval(one.mean, one.low, one.high, words.number)
        ink = VERMILION if one.worse else BLUE
        mark = Mark(
            panel=panel,
            row=one.name,
            value=one.mean,
            low=one.low,
            high=one.high,
            colour=ink if one.real else GREY,
            hover=f"{escape(one.key)}<br>{score} on {count(len(one.users), 'user')}<br>"
            f"{words.number(one.rest)} elsewhere",
            symbol="circle" if one.real else "circle-open",
            percent=words.percent,
            clicked=(one.key,),
        )
        marks.append(mark)
    everyone = (found.mean, f"everyone: {words.number(found.mean)}")
    return interval_panels(marks, lines={panel: everyone})


def _slice_table(found: Breakdown) -> pd.DataFrame:
    rows = []
    for one in found.slices:
        direction = "worse" if one.worse else "better"
        row = {
            "Cut by": one.by,
            "Slice": one.name,
            "Differs": direction if one.real else "no",
            "Users": len(one.users),
            "Score": one.mean,
            "Low": one.low,
            "High": one.high,
            "Elsewhere": one.rest,
            "Corrected p": one.p,
        }
        rows.append(row)
    return pd.DataFrame(rows).round(3)


def _by_rival(test: OneTest, found: Breakdown, keys: Mapping[str, Key], key: Key) -> Switch:
    """Offer the method's losses against each other method, among everyone or within a slice."""
    rivals = {name: key_label(other, test.several) for name, other in keys.items() if other != key}
    usual = usual_rival(list(keys.values()), key)
    slices = {one.key: one for one in found.slices}
    groups = {_EVERYONE: "Everyone"} | {name: name for name in slices}

    def by_group(rival: str) -> list[Part]:
        pair = {key_label(one, test.several): one for one in (key, keys[rival])}
        users = UserScores(test.cells, found.metric, pair)
        return [choice("within", "Among", groups, lambda name: [_losses(users, slices.get(name))])]

    default = next(name for name in rivals if keys[name] == usual)
    return choice("against", "Against", rivals, by_group, default)


def _losses(users: UserScores, within: Slice | None) -> Section:
    (name, key), (rival, rival_key) = users.keys.items()
    gaps = losses(users.cells, key, rival_key, users.metric)
    if within:
        gaps = gaps[gaps["user"].isin(within.users)]
    behind = gaps[gaps["behind"] > 0]
    ahead = gaps[gaps["behind"] < 0]
    about = (
        f"{name} is behind {rival} on {len(behind):,} of {count(len(gaps), 'user')}, and ahead on "
        f"{len(ahead):,}. One user's gap rests on a few decisions, so some of it is luck."
    )
    rows = gaps if within else behind.head(_LOSSES_SHOWN)
    shown = rows.round(3).set_axis(["User", name, rival, "Behind by"], axis=1)
    title = "The users of this slice" if within else "On whom does it lose most?"
    return Section(title, [Table("losses", lambda: shown, subject=users)], about)
