"""The Evaluate page's view of two runs side by side."""

import streamlit as st

from core.experiments.evaluation.one_test import OneTest, tests_of
from core.experiments.evaluation.two_runs import comparison_parts

from ..common.text import lead
from ..runs.sections import PageRenderer
from ..runs.view import cached_results, run_label
from ..shell import address


def two_runs(test: OneTest) -> None:
    """Compare a test with the same test of another run, by default one on the same data."""
    results = test.results
    own = results.run.id if results.run else None
    runs = results.workspace.runs.list("evaluate")
    others = {run.id: run for run in runs if run.done and not run.active and run.id != own}
    if not others:
        lead(
            "Comparing takes two stored runs. Start another, with another test or on another "
            "engine, and it will appear here."
        )
        return
    assert results.dataset
    fingerprint = results.run.dataset if results.run else results.dataset.fingerprint
    alike = next((run.id for run in others.values() if run.dataset == fingerprint), None)
    run = others[address.read("other", list(others), alike)]
    st.selectbox(
        "Other run",
        list(others),
        format_func=lambda run_id: f"{run_label(others[run_id])} · {others[run_id].dataset_name}",
        label_visibility="collapsed",
        **address.bound("other", run.id, clears=("metric",)),
    )
    theirs = tests_of(cached_results(results.workspace, run))
    other = theirs.get(test.summary.negatives) or list(theirs.values())[-1]
    parts = comparison_parts(test, other, same_data=run.dataset == fingerprint)
    PageRenderer(results, path=(test.condition, run.id, str(run.revision))).draw(parts)
