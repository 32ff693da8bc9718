"""Starting a simulated A/B test, and choosing among those that were run."""

from collections.abc import Sequence
from datetime import datetime

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.datasets import Upload
from core.domain import method_name
from core.domain.wording import count
from core.experiments.simulation.coverage import thin_tables
from core.experiments.simulation.job import playable_methods
from core.experiments.simulation.spec import QUICK_ARMS, SimulationSpec
from core.experiments.simulation.starting import simulation_spec
from core.recommenders.built_in import BUILT_IN_ARMS
from core.workspace import Run

from ..common.errors import explained
from ..common.launch import launch
from ..common.text import plain
from ..segments.runs import cohort_picker
from ..shell import address
from ..shell.choices import Choices

_STARTED = "simulations-started"
_ARMS_FILE = (
    "A table of user, item and rank, or of user, item and score. With an arm column, it can "
    "hold several. A Python function needs the command line."
)
_TRUTH_FILE = (
    "A table of user, item and rating, for items that people were shown at random. Without one, "
    "the test is checked against held-out events."
)


def quick_spec(chosen: Choices) -> SimulationSpec:
    return SimulationSpec.model_validate(
        {
            "arms": QUICK_ARMS,
            "users": 5 if chosen.engine.paid else 50,
            "engine": chosen.engine,
            "profile_engine": None
            if chosen.profile_engine == chosen.engine
            else chosen.profile_engine,
            "profile": chosen.settings,
            "seed": chosen.settings.seed,
        }
    )


def start_button(chosen: Choices, label: str, spec: SimulationSpec, key: str) -> None:
    if launch(label, spec, chosen.dataset, key=key):
        # With no run in the address, the page moves on to this one as its users come in.
        st.query_params.pop("run", None)
        st.session_state[_STARTED] = st.session_state.get(_STARTED, 0) + 1
        st.rerun()


def new_test(chosen: Choices, start: SimulationSpec) -> None:
    # A new key closes the panel once its run has started.
    key = f"new-test-{st.session_state.get(_STARTED, 0)}"
    panel = st.popover("New test", icon=":material/add:", key=key, on_change="rerun")
    if panel.open:
        with panel, st.container(width=640), explained():
            _form(chosen, start)


def _form(chosen: Choices, start: SimulationSpec) -> None:
    about = "\n\n".join(f"**{arm.label}**: {plain(arm.about)}" for arm in BUILT_IN_ARMS.values())
    built_in = st.pills(
        "Recommenders to compare",
        list(BUILT_IN_ARMS),
        default=[arm.built_in for arm in start.arms],
        format_func=lambda name: BUILT_IN_ARMS[name].label,
        selection_mode="multi",
        help=about,
    )
    left, right = st.columns(2)
    off = chosen.workspace.demo
    files = left.file_uploader(
        "Your own rankings", accept_multiple_files=True, help=_ARMS_FILE, disabled=off
    )
    truth = right.file_uploader("Real ratings (optional)", help=_TRUTH_FILE, disabled=off)
    with st.container(horizontal=True):
        methods = playable_methods(chosen.context())
        given = {
            "method": st.selectbox(
                "Agents", methods, methods.index(start.method), format_func=method_name
            ),
            "users": st.number_input("Users", 1, value=start.users, step=10, width=90),
            "pages": st.number_input("Pages", 1, 50, start.pages, width=90),
            "page_size": st.number_input("Items a page", 1, 50, start.page_size, width=90),
            "rounds": st.number_input("Rounds", 1, 20, start.rounds, width=90),
        }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        given["cohort"] = cohort_picker(chosen, "everyone")
        given["control"] = st.toggle("Also run agents with no profile, as a control", start.control)
    kept = {name: getattr(start, name) for name in ("engine", "profile_engine", "profile", "seed")}
    arms = [*built_in, *map(_upload, files or ())]
    spec = simulation_spec(
        chosen.workspace, chosen.dataset, arms, _upload(truth) if truth else None, **given, **kept
    )
    for note in spec.table_notes:
        st.caption(plain(note))
    for warning in thin_tables(spec, chosen.context()):
        st.warning(plain(warning), icon=":material/warning:")
    start_button(chosen, f"Start, with {len(spec.arms)} arms", spec, "start-custom")


def _upload(file: UploadedFile) -> Upload:
    return Upload(file.name, file.getvalue())


def run_picker(runs: Sequence[Run], shown: Run | None) -> None:
    names = {
        run.id: (
            f"{datetime.fromtimestamp(run.created):%d %b %H:%M:%S} · "
            f"{len(run.settings.arms)} arms, {count(run.total, 'user')}"
        )
        for run in runs
        if run.done
    }
    if shown and len(names) > 1:
        bound = address.bound("run", shown.id, clears=("engine", "user", "arm", "other", "round"))
        st.selectbox(
            "Run", list(names), format_func=names.__getitem__, label_visibility="collapsed", **bound
        )
