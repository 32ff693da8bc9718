"""Should you ship it? A simulated A/B test."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from components.runs.sections import Click
from components.runs.view import open_run, show_results
from components.shell import choices
from components.shell.router import route
from components.simulate.replay import replay_view
from components.simulate.starting import simulation_view


def render() -> None:
    """Draw the page."""
    chosen = choices.current()
    if results := open_run(chosen, simulation_view(chosen)):
        replay = Click("Click a dot to replay that pair.", _replay_pair)
        clicks = {"lifts": replay, "gaps": replay}
        show_results(results, clicks, {"replay": partial(replay_view, chosen, results)})
    elif chosen.dataset.partial:
        choices.link("data", "Import the whole log", icon=":material/upload:", view="import")
        choices.link("runs", "See the imported run", icon=":material/history:")


def _replay_pair(arms: Sequence[str]) -> None:
    st.query_params.update({"view": "replay", "arm": arms[0], "other": arms[1]})


if __name__ == "__main__":
    route()
