"""Several agents of one user: their profiles in columns, and their answers beside the truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import pandas as pd
import streamlit as st

from core.domain import Decision, EngineSpec, Instance, Item
from core.profiles import Agent

from ..common.calls import call_button
from ..common.tables import downloads
from ..common.text import item_details, plain, tag
from .outcome import brief

_MOST_WIDE_COLUMNS = 4


@dataclass(frozen=True)
class Contender:
    """One of the agents being compared, with the name, description and colour of its column."""

    name: str
    about: str
    colour: str
    engine: EngineSpec
    agent: Agent


def profile_columns(contenders: Sequence[Contender], shared: Sequence[Sequence[set[int]]]) -> None:
    """Draw each contender's traits in a column, marking those that others share.

    `shared[i][j]` holds the indices of the contenders that also have contender i's trait j.
    """
    columns = []
    for contender, others in zip(contenders, shared, strict=True):
        rows = "".join(
            f"<li><span>{escape(trait.text)}</span><span>{_marks(contenders, those)}</span></li>"
            for trait, those in zip(contender.agent.persona.traits, others, strict=True)
        )
        columns.append(
            f'<div class="ts-column" style="--method:{contender.colour}">'
            f'<h3>{escape(contender.name)}</h3><p class="ts-context">{escape(contender.about)}</p>'
            f'<ul class="ts-rows">{rows or "<li>No traits.</li>"}</ul></div>'
        )
    narrow = "narrow" if len(contenders) > _MOST_WIDE_COLUMNS else ""
    st.html(f'{_legend(contenders)}<div class="ts-columns {narrow}">{"".join(columns)}</div>')


def answers(
    contenders: Sequence[Contender], instance: Instance, decisions: Sequence[Decision]
) -> None:
    """Draw a table of answers: a row for each candidate, and a column for each contender."""
    items = sorted(
        instance.question.candidates,
        key=lambda item: (item.id not in instance.positives, -instance.ratings.get(item.id, 0)),
    )
    cells = [[_answer(instance, decision, item.id) for decision in decisions] for item in items]
    head = "".join(f'<th style="--method:{c.colour}">{escape(c.name)}</th>' for c in contenders)
    body = "".join(_row(instance, item, row) for item, row in zip(items, cells, strict=True))
    foot = "".join(f"<td>{escape(brief(instance, decision))}</td>" for decision in decisions)
    st.html(
        f'<table class="ts-matrix"><thead><tr><th>Candidate</th><th>Truth</th>{head}</tr></thead>'
        f"<tbody>{body}</tbody><tfoot><tr><td>On this question</td><td></td>{foot}</tr></tfoot>"
        "</table>"
    )
    table = pd.DataFrame(
        [
            [item.label, _truth(instance, item.id), *(text for text, _ in row)]
            for item, row in zip(items, cells, strict=True)
        ],
        columns=["Candidate", "Truth", *(f"{c.name} ({c.engine.name})" for c in contenders)],
    )
    downloads(table, "answers")
    if any(decision.calls for decision in decisions):
        with st.container(horizontal=True):
            for contender, decision in zip(contenders, decisions, strict=True):
                made = [key for trait in contender.agent.profile.traits for key in trait.calls]
                label = plain(f"{contender.name}: prompts")
                call_button([*decision.calls, *made], key=f"calls-{contender.name}", label=label)


def _legend(contenders: Sequence[Contender]) -> str:
    dots = " ".join(
        f'<i class="ts-dot" style="background:{c.colour}"></i>&nbsp;{escape(c.name)}'
        for c in contenders
    )
    return (
        '<p class="ts-context ts-legend">A dot names another profile that says the same, '
        f"judged by wording and meaning: {dots}</p>"
    )


def _marks(contenders: Sequence[Contender], others: set[int]) -> str:
    return "".join(
        f'<i class="ts-dot" style="background:{contenders[n].colour}" '
        f'title="Also in {escape(contenders[n].name)}"></i>'
        for n in sorted(others)
    ) or tag("unique")


def _row(instance: Instance, item: Item, cells: Sequence[tuple[str, str]]) -> str:
    real = instance.question.output != "number" and item.id in instance.positives
    tags = [(_truth(instance, item.id), "good"), *cells]
    return (
        f'<tr class="{"real" if real else ""}">'
        f'<td><span class="ts-clamped" title="{escape(item.label)}">{escape(item.label)}</span>'
        f"<small>{escape(item_details(item))}</small></td>"
        + "".join(f"<td>{tag(text, tone) if text else ''}</td>" for text, tone in tags)
        + "</tr>"
    )


def _truth(instance: Instance, item: str) -> str:
    if item in instance.ratings:
        return f"{instance.ratings[item]:g}"
    return "real" if item in instance.positives else ""


def _answer(instance: Instance, decision: Decision, item: str) -> tuple[str, str]:
    """Return the agent's answer for one item, and a tone that shows how right it was."""
    question = instance.question
    real = item in instance.positives
    if decision.invalid:
        return "", ""
    if question.scale:
        miss = abs(decision.ratings[item] - instance.ratings[item]) / question.scale.noticeable
        rating = f"{decision.ratings[item]:g}"
        if miss <= 2:
            return rating, "good"
        if miss < 6:
            return rating, ""
        return rating, "bad"
    if question.output == "order":
        rank = decision.items.index(item) + 1
        if not real:
            return str(rank), ""
        return str(rank), "good" if rank <= 3 else "bad"
    if item not in decision.items:
        return "", ""
    return ("✓ picked", "good") if real else ("✕ picked", "bad")
