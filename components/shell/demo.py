"""The demo's results, which fill in behind the pages, and the progress that each page shows."""

from typing import TYPE_CHECKING

import streamlit as st

from core.workspace import Workspace

from ..common.text import lead, plain
from .choices import DEFAULT_DATASET, Choices, link
from .reruns import clicks_win

if TYPE_CHECKING:
    from core.experiments.demo.preparation import Preparation
    from core.experiments.demo.runs import DemoRun


def preparation_of(chosen: Choices) -> "Preparation | None":
    """Give the demo's preparation, which the first call starts. Outside a demo there is none."""
    space = chosen.workspace
    return _started(space, str(space.home)) if space.demo else None


def awaited(chosen: Choices, kind: str, study: str = "") -> "DemoRun | None":
    """Return the demo's run of this kind and study, if it is for this dataset and still to come."""
    preparation = preparation_of(chosen)
    wanted = preparation.pending(kind, study) if preparation else None
    if not (preparation and wanted):
        return None
    on_its_data = chosen.dataset.fingerprint == preparation.dataset.fingerprint
    return wanted if on_its_data or not wanted.spec.uses_dataset() else None


def show_progress(chosen: Choices, kind: str, study: str = "") -> bool:
    """If the page's run is still to come, show its progress, have it done next, and return True."""
    preparation = preparation_of(chosen)
    if preparation is None:
        return False
    wanted = awaited(chosen, kind, study)
    if wanted is None:
        for failed, reason in preparation.failures:
            if failed.is_for(kind, study):
                st.warning(plain(f"The demo's run for this page could not be computed. {reason}"))
        return False
    preparation.hurry(wanted)
    lead(
        "Nothing here is canned: these results are being computed on this machine, once, and the "
        "page fills in by itself."
    )
    _watch(preparation, wanted, kind, study)
    link("decisions", "Meanwhile, see one user's agent decide", icon=":material/conversion_path:")
    return True


@st.cache_resource(show_spinner=False)
def _started(_workspace: Workspace, home: str) -> "Preparation":
    from core.experiments.demo.preparation import Preparation

    return Preparation(_workspace, _workspace.datasets.open(DEFAULT_DATASET))


@st.fragment(run_every=1)
@clicks_win()
def _watch(preparation: "Preparation", wanted: "DemoRun", kind: str, study: str) -> None:
    progress = preparation.progress()
    if progress is None or not preparation.pending(kind, study):
        st.rerun()
    with st.container(border=True):
        if progress.doing == wanted:
            st.progress(progress.share, plain(f"{wanted.label}: {progress.share:.0%} done"))
        else:
            st.progress(0.0, plain(f"{wanted.label}: waiting for its turn"))
            st.caption(plain(f"Now: {progress.doing.label.lower()}, {progress.share:.0%} done."))
