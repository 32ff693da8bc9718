"""Shows one stored run: its state, its actions and the model calls that it made."""

from datetime import datetime

import pandas as pd
import streamlit as st

from core.domain import TraitscopeError
from core.domain.engines import engine_label
from core.runs.kinds import kind_named
from core.runs.wording import cautions, duration_text, unusable_text, usage_text
from core.workspace import Run, Workspace

from ..common.calls import show_call
from ..common.launch import retry, unfinished
from ..common.tables import table
from ..common.text import paragraph, plain, section
from ..common.transfer import run_downloads
from ..shell.choices import link

_CALLS_LISTED = 500


def started(run: Run) -> str:
    """Format the time at which a run started, to the minute."""
    return datetime.fromtimestamp(run.created).isoformat(" ", "minutes")


def run_details(space: Workspace, run: Run) -> None:
    """Draw a run's summary, its buttons, its failures and its model calls."""
    section(f"{run.title} ({run.id})", _subtitle(run))
    if run.resumable:
        unfinished(run)
    for caution in cautions(run):
        st.warning(plain(caution), icon=":material/warning:")
    if verdict := run.summary.get("verdict"):
        paragraph(verdict)
    orphaned = _lacks_data(space, run)
    if orphaned and run.results:
        st.caption("Its dataset was deleted. Import the same files again to browse it.")
        table(pd.DataFrame(run.results), "results", height=250)
    with st.container(horizontal=True, vertical_alignment="center"):
        if run.summary and not orphaned:
            _results_link(run)
            run_downloads(run)
        if not (run.active or run.waiting or space.demo):
            with st.popover("Delete", icon=":material/delete:", key=f"deleting-{run.id}"):
                st.caption("Its results go. Profiles and model calls stay until its dataset goes.")
                st.button("Delete this run", type="primary", on_click=_delete, args=(space, run))
    if run.command:
        st.code(run.command, language=None, wrap_lines=True)
    if run.failures:
        st.caption("These failed, and are tried again on resuming.")
        table(pd.DataFrame(run.failures.items(), columns=["Unit", "Reason"]), "failures")
    _unusable(run)
    _calls(space, run)


def _subtitle(run: Run) -> str:
    engines = ", ".join(map(engine_label, run.engines))
    facts = [run.dataset_name, engines, f"started {started(run)}"]
    if run.batched:
        facts.append("in batches")
    elif run.seconds and not run.active:
        facts.append(f"took {duration_text(run.seconds)}")
    facts.append(usage_text(run))
    if run.imported:
        facts.append("imported")
    return " · ".join(filter(None, facts))


def _lacks_data(space: Workspace, run: Run) -> bool:
    try:
        space.dataset_of(run)
    except TraitscopeError:
        return True
    return False


def _delete(space: Workspace, run: Run) -> None:
    if any(s.id == run.id and not (s.active or s.waiting) for s in space.runs.list()):
        space.runs.delete(run.id)
        st.toast(plain(f"Deleted run {run.id}."))
    for name in ("show", "run"):
        if st.query_params.get(name) == run.id:
            del st.query_params[name]


def _results_link(run: Run) -> None:
    kind = kind_named(run.kind)
    params: dict[str, str | None] = {}
    if run.dataset:
        # None drops the visitor's choice, so that the run's own applies.
        params = {"user": None, "task": None, "engine": None, "dataset": run.dataset_name}
    params.update(kind.address, run=run.id)
    link(kind.page or run.kind, "Open the results", icon=":material/open_in_new:", **params)


def _unusable(run: Run) -> None:
    """List the run's unusable answers by reason, and offer to ask for them again."""
    may_retry = run.paid and not (run.active or run.imported or run.retrying or run.waiting)
    if not run.unusable:
        # Older runs, and those that reuse stored profiles, count them only in their results.
        if may_retry and any(row.get("invalid") for row in run.results):
            section("Some answers were unusable", "The results count them for each method.")
            retry(run)
        return
    section(unusable_text(run), "Pick a reason to read an example.")
    rows = [(entry.count, entry.reason, entry.engine, entry.reply) for entry in run.unusable]
    picked = table(
        pd.DataFrame(rows, columns=["Answers", "Reason", "Engine", "One reply"]),
        "unusable",
        key=f"unusable-{run.id}",
        on_select="rerun",
        selection_mode="single-cell",
    )
    if may_retry:
        retry(run)
    for row, _ in picked.selection.cells:
        show_call(run.unusable[row].call)


def _calls(space: Workspace, run: Run) -> None:
    calls = space.calls.of_run(run.id, _CALLS_LISTED)
    if not calls:
        return
    listed = f"The latest {len(calls)}." if len(calls) == _CALLS_LISTED else "Latest first."
    section("Model calls", f"{listed} Pick one to read its prompt and reply.")
    picked = table(
        pd.DataFrame(calls).drop(columns="key"),
        "calls",
        key=f"calls-{run.id}",
        height=min(250, 35 * len(calls) + 38),
        on_select="rerun",
        selection_mode="single-cell",
        column_config={
            "engine": "Engine",
            "purpose": "Purpose",
            "input_tokens": "Tokens in",
            "output_tokens": "Tokens out",
            "cost": st.column_config.NumberColumn("Cost (US$)", format="%.5f"),
            "latency": st.column_config.NumberColumn("Seconds", format="%.2f"),
        },
    )
    for row, _ in picked.selection.cells:
        show_call(calls[row]["key"])
