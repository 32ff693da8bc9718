"""The demo's first screen, shown while its results are computed."""

from typing import TYPE_CHECKING

import streamlit as st

from core.workspace import Workspace

from ..common.text import header, lead, plain, rows_html, tag
from .reruns import clicks_win

if TYPE_CHECKING:
    from core.experiments.demo import Preparation


def ready(workspace: Workspace) -> bool:
    """Return whether the demo's results are computed. Until they are, show the progress."""
    preparation = _preparation(workspace, str(workspace.home))
    if preparation.progress.over:
        for problem in preparation.progress.failed:
            st.warning(plain(f"Part of the demo could not be computed. {problem}"))
        return True
    header("Preparing the demo", "This happens once. The page opens by itself when it is done.")
    lead(
        "Nothing here is canned: Traitscope is now simulating real MovieLens users on this "
        "machine with the embedded engine, a statistical model that needs no key."
    )
    _watch(preparation)
    return False


@st.cache_resource(show_spinner="Preparing the demo")
def _preparation(_workspace: Workspace, home: str) -> "Preparation":
    from core.experiments.demo import Preparation

    return Preparation(_workspace)


@st.fragment(run_every=1)
@clicks_win()
def _watch(preparation: "Preparation") -> None:
    progress = preparation.progress
    if progress.over:
        st.rerun()
    st.progress(min(progress.share, 1.0), f"{progress.share:.0%} done")
    marks = dict.fromkeys(progress.done, tag("done", "good"))
    marks[progress.doing] = tag("now", "info")
    steps = rows_html((label, marks.get(label, "")) for label in preparation.labels)
    st.html(f'<div style="max-width:30rem">{steps}</div>')
