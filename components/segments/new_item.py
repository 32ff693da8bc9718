"""The segments page's view of a new item: who would choose it, why, and how far to trust that."""

from collections.abc import Callable, Sequence

import streamlit as st
from plotly.graph_objects import Figure

from core.experiments.concept.figures import (
    back_test_figure,
    items_figure,
    rivals_figure,
    segments_figure,
    traits_figure,
)
from core.experiments.concept.item_file import item_table
from core.experiments.concept.report import CAPTIONS
from core.experiments.concept.results import ConceptSummary, SegmentShare
from core.experiments.concept.spec import ConceptSpec
from core.experiments.concept.tables import rival_table, share_table, trait_table, trial_table
from core.experiments.concept.verdict import LIMIT, appeal, trust
from core.workspace import Run, Workspace

from ..common.charts import show
from ..common.launch import unfinished, watch
from ..common.tables import table
from ..common.text import lead, plain, section
from ..common.transfer import run_downloads
from ..evaluate.results import run_name
from ..shell import address
from ..shell.choices import Choices
from .new_item_form import new_item_form

_INVITATION = (
    "Describe an item that the log lacks. Each user's agent meets it among real items of about its "
    "age and price, and you see who chooses it. It needs no ratings."
)


def new_item_view(chosen: Choices) -> Run | None:
    """Returns the test that it shows: the one that the address names, or else the latest."""
    runs = chosen.workspace.runs.list("concept", chosen.dataset.fingerprint)
    if not runs:
        lead(_INVITATION)
        new_item_form(chosen)
        return None
    named = st.query_params.get("concept") or (chosen.run and chosen.run.id)
    run = next((run for run in runs if run.id == named), runs[0])
    if run.active:
        watch(run.id)
    else:
        run, summary = _stored(chosen.workspace, run.id, run.revision)
        if run.resumable:
            unfinished(run)
        if summary:
            _results(run, summary)
    section("Test another item", _INVITATION)
    new_item_form(chosen)
    _run_picker(runs, run)
    return run


@st.cache_resource(max_entries=16)
def _stored(_space: Workspace, run_id: str, revision: object) -> tuple[Run, ConceptSummary | None]:
    run = _space.runs.get(run_id)
    return run, ConceptSummary.model_validate(run.summary) if run.summary else None


@st.cache_resource(max_entries=64)
def _figure(_make: Callable[[], Figure], run_id: str, revision: object, name: str) -> Figure:
    return _make()


def _draw(run: Run, name: str, make: Callable[[], Figure]) -> None:
    show(_figure(make, run.id, run.revision, name), name)


def _results(run: Run, summary: ConceptSummary) -> None:
    if not summary.results:
        lead(summary.verdict)
    else:
        items = {row.item: row for row in summary.overall}
        item = address.read("item", list(items), elsewhere=[st.query_params.get("item", "")])
        lead(appeal(summary, items[item]))
        if summary.back_test.agreement == "good":
            st.success(plain(trust(summary.back_test)), icon=":material/fact_check:")
        else:
            st.warning(plain(trust(summary.back_test)), icon=":material/report:")
        if len(items) > 1:
            st.selectbox(
                "Item",
                list(items),
                format_func=lambda name: f"{items[name].title} ({items[name].share:.0%})",
                label_visibility="collapsed",
                **address.bound("item", item, among=list(items)),
            )
        _item(run, summary, items[item])
        if len(items) > 1:
            section("The new items side by side", "Each is among rivals of its own age and price.")
            _draw(run, "items", lambda: items_figure(summary))
        _tables(run, summary)
    for note in (*summary.notes, summary.cohort.sentence if summary.cohort else ""):
        st.caption(plain(note))
    run_downloads(run)


def _item(run: Run, summary: ConceptSummary, row: SegmentShare) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        section("Who chooses it")
        _draw(run, f"segments of {row.item}", lambda: segments_figure(summary, row))
        st.caption(CAPTIONS["segments"])
        section("The traits that decide it", CAPTIONS["traits"])
        if effects := [effect for effect in summary.traits if effect.item == row.item]:
            _draw(run, f"traits of {row.item}", lambda: traits_figure(effects))
        else:
            st.caption("No trait was seen to move this item.")
    with right:
        section("The back-test")
        if summary.back_test.cells:
            _draw(run, "back-test", lambda: back_test_figure(summary.back_test))
            st.caption(f"{CAPTIONS['back_test']} {LIMIT}")
        else:
            st.caption("Too few of these users really chose the same items to compare segments.")
        section("Against its rivals", CAPTIONS["rivals"])
        _draw(run, f"rivals of {row.item}", lambda: rivals_figure(summary, row))


def _tables(run: Run, summary: ConceptSummary) -> None:
    makers = {
        "Shares": lambda: share_table(summary),
        "Traits": lambda: trait_table(summary),
        "Rivals": lambda: rival_table(summary),
        "Back-test": lambda: trial_table(summary.back_test),
        "New items": lambda: item_table(ConceptSpec.model_validate(run.spec).items),
    }
    panel = st.expander("The numbers", **address.bound("listed", "listed" in st.query_params))
    if panel.open:
        with panel:
            name = address.view_switch("table", list(makers))
            table(makers[name](), name.lower().replace(" ", "-"), caption=run.title)


def _run_picker(runs: Sequence[Run], shown: Run) -> None:
    names = {run.id: run_name(run) for run in runs}
    if len(names) > 1:
        bound = address.bound("concept", shown.id, clears=("item",), among=list(names))
        st.selectbox("Earlier tests", list(names), format_func=names.__getitem__, **bound)
