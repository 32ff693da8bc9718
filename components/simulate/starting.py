"""The form and the preset that start a simulated A/B test."""

from dataclasses import asdict
from functools import partial

import streamlit as st

from core.domain import Json, Unavailable
from core.experiments.simulation.checks import table_faults
from core.experiments.simulation.coverage import thin_tables
from core.experiments.simulation.job import SimulationJob
from core.experiments.simulation.spec import QUICK_ARMS, SimulationSpec
from core.experiments.simulation.starting import simulation_spec
from core.recommenders.built_in import BUILT_IN_ARMS
from core.recommenders.table_roles import rankings_kind, truth_kind

from ..common.text import plain
from ..runs.form import RunForm, preset, remembered, remembered_uploads
from ..runs.table_previews import table_previews
from ..runs.view import RunView
from ..shell.choices import Choices

_ARMS_FILE = (
    "A table of user, item and rank or score, or a file as TREC, LensKit, Spark and other tools "
    "write it. It can hold several recommenders. A Python function needs the command line."
)
_TRUTH_FILE = (
    "A table of user, item and rating, for items that people were shown at random. Without one, "
    "the test is checked against what people chose next in your log."
)
_PARTIAL = (
    "This dataset came with an imported run, and holds only that run's users. A recommender has to "
    "learn from the whole log, so import that on the Data page, or upload two rankings that were "
    "made from it."
)
_OF_A_RUN = ("user", "arm", "other", "round")


def simulation_view(chosen: Choices) -> RunView:
    """Offer a test of one recommender of each kind. It is smaller on a paid engine."""
    users = 5 if chosen.engine.paid else 50
    form = RunForm(
        "simulate",
        {"users": users},
        methods=SimulationJob.method_names(chosen.context()),
        inputs=partial(_arms_and_truth, chosen),
        build=partial(_spec, chosen),
        review=partial(_remark_on_tables, chosen),
    )
    if chosen.dataset.partial:
        return RunView(form, invitation=_PARTIAL, clears=_OF_A_RUN)
    return RunView(
        form,
        presets={
            f"Quick run: {users} users": preset(chosen, "simulate", arms=QUICK_ARMS, users=users)
        },
        preview=preset(chosen, "simulate", arms=QUICK_ARMS, users=10),
        clears=_OF_A_RUN,
    )


def _arms_and_truth(chosen: Choices) -> Json:
    built_in = st.pills(
        "Recommenders to compare",
        list(BUILT_IN_ARMS),
        default=() if chosen.dataset.partial else QUICK_ARMS,
        disabled=chosen.dataset.partial,
        format_func=lambda name: BUILT_IN_ARMS[name].label,
        selection_mode="multi",
        help="\n\n".join(f"**{arm.label}**: {plain(arm.about)}" for arm in BUILT_IN_ARMS.values()),
        **remembered(f"arms-{chosen.dataset.partial}"),
    )
    uploads = partial(remembered_uploads, disabled=chosen.workspace.demo)
    left, right = st.columns(2)
    with left:
        files = uploads("Your own rankings", "arms", accept_multiple_files=True, help=_ARMS_FILE)
    with right:
        truths = uploads("Real ratings (optional)", "truth", help=_TRUTH_FILE)
    if len(built_in) < 2 and not files:
        raise Unavailable("Choose two recommenders or more, or upload rankings of your own.")
    tables = [(file, rankings_kind(chosen.dataset)) for file in files]
    tables += [(file, truth_kind(chosen.dataset)) for file in truths]
    options = table_previews(tables, "simulate")
    return {"arms": [*built_in, *files], "truth": truths[0] if truths else None, **asdict(options)}


def _spec(chosen: Choices, values: Json) -> SimulationSpec:
    """Make the spec. The baseline is asked for last, since a file may hold several arms."""
    spec = simulation_spec(chosen.workspace, chosen.dataset, **values)
    labels = {arm.name: arm.label for arm in spec.arms}
    baseline = st.selectbox(
        "Baseline: what runs today",
        list(labels),
        format_func=labels.__getitem__,
        **remembered("baseline"),
    )
    return spec if baseline == spec.arms[0].name else spec.model_copy(update={"baseline": baseline})


def _remark_on_tables(chosen: Choices, spec: SimulationSpec) -> None:
    for note in spec.table_notes:
        st.caption(plain(note))
    context = chosen.context()
    with st.spinner("Checking your rankings"):
        faults = table_faults(spec, context)
    for fault in faults:
        st.warning(plain(fault.why), icon=":material/warning:")
        st.code(fault.command, language=None)
    for warning in thin_tables(spec, context):
        st.warning(plain(warning), icon=":material/warning:")
