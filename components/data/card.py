"""A dataset's card: its size and shape, who qualifies for which task, and what the import did."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from html import escape

import plotly.graph_objects as go
import streamlit as st

from core.datasets import Dataset
from core.datasets.card import Card, card_of
from core.datasets.exporting import split_archive
from core.datasets.figures import shape
from core.datasets.report import ImportReport
from core.datasets.values.scales import scale_words
from core.domain import CONTENT_FIELDS, Levels
from core.domain.wording import count
from core.tasks import TASKS, qualifying, settings_for
from core.tasks.settings import events_needed, shortfalls

from ..common.charts import show
from ..common.remedies import for_page
from ..common.text import lead, plain, section, tag
from ..common.transfer import download

_STYLE = """<style>
.ts-facts { display: flex; flex-wrap: wrap; gap: 0.5rem 2.4rem; margin: 0.2rem 0 0;
  padding: 0 !important; }
.ts-facts dt { margin: 0; font-size: 0.82rem; font-weight: 400; opacity: 0.72; }
.ts-facts dd { margin: 0; font-size: 1.3rem; font-weight: 600; line-height: 1.3; }
.ts-share { display: grid; grid-template-columns: 11.5rem 1fr 5.2rem; gap: 0.45rem 0.8rem;
  align-items: center; line-height: 1.2; }
.ts-share small, .ts-changes small { display: block; opacity: 0.72; overflow-wrap: anywhere; }
.ts-share i { display: block; height: 0.6rem; border-radius: 0.3rem;
  background: linear-gradient(to right, #1479bd var(--share), #8a8f9829 var(--share)); }
.ts-share b { text-align: right; font-weight: 600; font-variant-numeric: tabular-nums; }
.ts-changes { display: grid; grid-template-columns: max-content max-content 1fr;
  gap: 0.5rem 0.9rem; align-items: baseline; line-height: 1.35; overflow-wrap: anywhere; }
.ts-changes .ts-tag { margin: 0; text-align: center; }
.ts-changes b { text-align: right; font-weight: 600; }
.ts-changes p { grid-column: 2 / 4; margin: 0; }
</style>"""
_TONES = {"dropped": "bad", "merged": "warn", "repaired": "good"}


def card(dataset: Dataset, beside: Callable[[], None]) -> None:
    """Draw a dataset's card. `beside` draws the column next to the list of tasks."""
    facts, figure, tasks, warnings = _computed(dataset, str(dataset.folder))
    if message := st.session_state.pop("data-done", ""):
        st.success(plain(message), icon=":material/check:")
    lead(_sentence(dataset, facts))
    st.html(_STYLE + _facts_html(dataset, facts))
    if figure:
        show(figure, "shape")
    if warnings:
        st.info(plain(" ".join(warnings)), icon=":material/info:")
    left, right = st.columns(2, gap="large")
    with left:
        heading = "Tasks" if dataset.one_person else "Who qualifies"
        section(heading, f"The split has {dataset.split.text}.")
        st.html(tasks)
        if not dataset.partial:
            hint = (
                "train.csv, held_out.csv and items.csv, to fit your own recommender on the first."
            )
            download(
                "Download the split",
                partial(split_archive, dataset),
                f"{dataset.name}-split.zip",
                hint,
            )
    with right:
        beside()
    if dataset.report.warnings or dataset.report.rows:
        columns = ", ".join(f"{role} ← {name}" for role, name in dataset.report.columns.items())
        section("What the import did", columns)
        st.html(_report_html(dataset.report))


@st.cache_resource(max_entries=8, show_spinner="Measuring the dataset")
def _computed(_dataset: Dataset, folder: str) -> tuple[Card, go.Figure | None, str, list[str]]:
    """Compute the card's slow parts: its statistics, its figure, its tasks and its warnings."""
    facts = card_of(_dataset)
    bare = facts.own == {} and facts.ratings.empty
    return facts, None if bare else shape(facts), _tasks_html(_dataset), shortfalls(_dataset)


def _sentence(dataset: Dataset, facts: Card) -> str:
    if dataset.one_person:
        mean = None if isinstance(dataset.scale, Levels) else dataset.mean_rating
        rated = "" if mean is None else f", and their training ratings average {mean:.1f}"
        return f"This person made {count(dataset.n_events, 'choice')}{rated}."
    text = f"The typical user made {count(facts.median_events, 'choice')}"
    if facts.head_share:
        text += (
            f", and the most popular fifth of the items gets {facts.head_share:.0%} of the "
            "choices that agents learn from"
        )
    if dataset.partial:
        return f"{text}. This holds only the users that came with an imported run."
    return f"{text}."


def _facts_html(dataset: Dataset, facts: Card) -> str:
    period = "No times"
    if facts.period:
        start = datetime(1970, 1, 1, tzinfo=UTC)
        years = (str((start + timedelta(seconds=time)).year) for time in facts.period)
        period = "–".join(dict.fromkeys(years))
    scale = dataset.scale
    shown = {
        "Users": f"{dataset.n_users:,}",
        "Items": f"{dataset.n_items:,}",
        "Events": f"{dataset.n_events:,}",
        "Period": period,
    }
    if isinstance(scale, Levels):
        shown["Feedback"] = (
            f"{scale.unit.capitalize() or 'Kind of event'}, in {scale.high:g} levels"
        )
    else:
        shown["Ratings"] = scale_words(scale).split(" in ")[0] if scale else "None"
    cells = "".join(f"<div><dt>{k}</dt><dd>{escape(v)}</dd></div>" for k, v in shown.items())
    fields = "".join(tag(name) for name in dataset.fields if name in CONTENT_FIELDS)
    cells += (
        f'<div><dt>Item fields</dt><dd style="margin-left:-0.3rem">{fields or "None"}</dd></div>'
    )
    return f'<dl class="ts-facts">{cells}</dl>'


def _tasks_html(dataset: Dataset) -> str:
    counts = qualifying(dataset)
    rows = []
    for setting in settings_for(TASKS):
        task = TASKS[setting.task]
        name = task.title
        if task.output == "set":
            name += f", {setting.picks} of {setting.size}"
        users = counts.get(setting.label)
        lacking = task.lacks(dataset)
        need = f"{setting.picks}+ test events"
        if lacking:
            need = f"the log has no {lacking}"
        elif dataset.split.rule == "user":
            need = f"{events_needed(setting)}+ events"
        if users is None:
            shown = "Unavailable"
        elif dataset.one_person and users:
            shown = "Available"
        else:
            shown = f"{users:,}"
        rows.append(
            f"<span>{name}<small>{need}</small></span>"
            f'<i style="--share:{(users or 0) / dataset.n_users:.1%}"></i>'
            f"<b>{shown}</b>"
        )
    return f'<div class="ts-share">{"".join(rows)}</div>'


def _report_html(report: ImportReport) -> str:
    totals = {"rows": report.balance, "not used": report.unused_text}
    rows = [f"{tag(label)}<p>{escape(text)}</p>" for label, text in totals.items() if text]
    rows += [f"{tag('note', 'info')}<p>{escape(for_page(one))}</p>" for one in report.advice]
    rows += [
        f"{tag(change.action, _TONES.get(change.action, ''))}"
        f"<b>{escape(count(change.count, change.table.removesuffix('s')))}</b>"
        f"<span>{escape(change.reason[:1].upper() + change.reason[1:])}"
        f"<small>For example {escape(change.example)}</small></span>"
        for change in report.changes
    ]
    return f'<div class="ts-changes">{"".join(rows)}</div>'
