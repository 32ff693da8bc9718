"""What kinds of user are there, and which do the agents get right?"""

import streamlit as st

from components.audit.history import last_review
from components.audit.runs import audit_to_show
from components.common.text import header
from components.common.transfer import run_downloads
from components.segments import traits
from components.segments.new_item import new_item_view
from components.segments.overview import overview
from components.segments.runs import new_grouping, segments_to_show
from components.shell import address, choices, tour
from components.shell.choices import Choices
from components.shell.router import route
from core.domain.engines import engine_label

_VIEWS = {"map": "Segments", "new-item": "A new item", "traits": "Common traits"}


def render() -> None:
    chosen = choices.current()
    top = st.container(horizontal=True, vertical_alignment="center")
    title = top.container()
    with top:
        view = address.view_switch("view", list(_VIEWS), _VIEWS.__getitem__)
    question, about = {"map": _map, "new-item": _new_item, "traits": _traits}[view](chosen)
    with title:
        header(question, about)


def _about(chosen: Choices, engine: str = "") -> str:
    return f"{chosen.dataset.name} · {engine_label(engine or chosen.profiler().engine.name)}"


def _map(chosen: Choices) -> tuple[str, str]:
    if shown := segments_to_show(chosen):
        overview(chosen, shown)
        run_downloads(shown.run)
    new_grouping(chosen, opened=shown is None)
    tour.next_stop("segments")
    return "What kinds of user are there?", _about(chosen, shown.summary.engine if shown else "")


def _new_item(chosen: Choices) -> tuple[str, str]:
    run = new_item_view(chosen)
    about = _about(chosen, run.engines_used[0] if run else chosen.engine_name)
    return "Who would want a new item?", f"{run.title} · {about}" if run else about


def _traits(chosen: Choices) -> tuple[str, str]:
    if audit := audit_to_show(chosen):
        traits.overview(audit)
        last_review(audit)
    label = "These come from an audit: open it, or audit more users"
    choices.link("audit", label, icon=":material/fact_check:")
    return "Which traits are common?", _about(chosen)


if __name__ == "__main__":
    route()
