"""Which recommender would they prefer, and does reality agree? A simulated A/B test."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from components.common.text import header, lead, plain
from components.common.transfer import run_downloads
from components.evaluate.launcher import run_bar
from components.evaluate.results import awaited, pick_run, progress
from components.shell import address, choices
from components.shell.router import route
from components.simulate.launcher import new_test, quick_spec, run_picker, start_button
from components.simulate.replay import replay_view
from components.simulate.shown import Shown, shown_of
from components.simulate.views import metrics_view, rounds_view, segments_view, verdict_view
from core.domain.wording import count
from core.experiments.simulation.verdict import headline, warning

_QUESTION = "Which recommender would they prefer, and does reality agree?"
_VIEWS = {
    "verdict": "Verdict",
    "metrics": "Metrics",
    "segments": "By segment",
    "rounds": "By round",
    "replay": "Replay",
}


def render() -> None:
    chosen = choices.current()
    runs = chosen.workspace.runs.list("simulate", chosen.dataset.fingerprint)
    run, quick = pick_run(chosen, runs), quick_spec(chosen)
    if chosen.run and awaited(chosen, runs, run):
        header(_QUESTION, chosen.run.title)
        progress(runs, None)
        return
    top = st.empty()
    with top:
        header(_QUESTION)
    with run_bar():
        view = address.view_switch("view", list(_VIEWS), _VIEWS.__getitem__)
        if not run:
            start_button(chosen, f"Run with {quick.users} users", quick, "start-quick")
        new_test(chosen, quick)
        run_picker(runs, run)
    progress(runs, run)
    shown = shown_of(chosen, run, quick)
    with top:
        header(_QUESTION, shown.about)
    summary = shown.summary
    if caution := warning(summary):
        st.warning(plain(caution), icon=":material/warning:")
    notes = st.container()
    if summary.results:
        views: dict[str, Callable[[Shown], None]] = {
            "verdict": verdict_view,
            "metrics": metrics_view,
            "segments": segments_view,
            "rounds": rounds_view,
            "replay": partial(replay_view, chosen),
        }
        views[view](shown)
    else:
        lead(headline(summary))
    if summary.notes:
        label = f"{count(len(summary.notes), 'note')} on what was left out or fell short"
        with notes.expander(label, expanded=not summary.results, icon=":material/report:"):
            st.markdown("\n".join(f"- {plain(note)}" for note in summary.notes))
    if run and not run.active:
        run_downloads(run)


if __name__ == "__main__":
    route()
