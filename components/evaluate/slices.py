"""The evaluate page's view of where a method fails, and on whom it loses to another."""

from collections.abc import Mapping

import streamlit as st

from core.experiments.evaluation.slices.breakdown import sliceable
from core.experiments.evaluation.slices.cuts import CUTS
from core.experiments.evaluation.slices.figures import slices_figure
from core.experiments.evaluation.slices.losses import contenders, losses, usual_rival
from core.experiments.evaluation.slices.report import CAPTION, key_label
from core.experiments.evaluation.slices.results import Breakdown, Slice
from core.experiments.evaluation.slices.stored import Slicer
from core.experiments.evaluation.slices.tables import loss_table, slice_table
from core.experiments.evaluation.slices.verdict import losses_sentence, verdict
from core.runs.scoring.scores import Key
from core.runs.scoring.verdict import headline_metric
from core.runs.scoring.wording import several_engines

from ..common.charts import show
from ..common.tables import table
from ..common.text import lead, plain, section
from ..shell import address
from ..shell.choices import Choices
from .opening import open_decisions
from .results import EvaluationResults, metric_picker, read_metric

_DIFFERING = "Those that differ"


def slices_view(chosen: Choices, whole: EvaluationResults, test: EvaluationResults) -> None:
    """`test` is one of the tests of the `whole` run, which share their segments."""
    metrics, several = sliceable(test.metrics), several_engines(test.rows)
    metric = read_metric(metrics, headline_metric(test.rows))
    keys = {
        f"{key.method}@{key.engine}" if several else key.method: key
        for key in contenders(test.rows, test.cells, metric)
    }
    method = _read("of", list(keys))
    with st.spinner("Breaking the scores down"):
        slicer = whole.made(("slicer",), lambda: _slicer(chosen, whole))
        found = test.made(
            ("slices", method, metric), lambda: slicer.break_down(keys[method], metric)
        )
    lead(verdict(found, several))
    chart, choices = st.columns([3, 1])
    names = {name: key_label(key, several) for name, key in keys.items()}
    looked_at = {one.by for one in found.slices}
    cuts = [_DIFFERING] * bool(found.real) + [by for by in CUTS if by in looked_at]
    with choices:
        cut = _read("cut", cuts) if cuts else ""
        if cuts:
            st.selectbox("Slices", cuts, **address.bound("cut", cut, among=cuts))
        _picker("Method", "of", method, names)
        metric_picker(metrics, metric)
    if found.slices:
        shown = found.real if cut == _DIFFERING else [s for s in found.slices if s.by == cut]
        with chart:
            _chart(test, found, shown)
    if len(keys) > 1:
        _losses(test, found, keys, method, names)
    if found.slices:
        section("Every slice", "Those that really differ come first.")
        frame = test.made(("slice table", method, metric), lambda: slice_table(found))
        table(frame, "slices", caption=f"{metric} of {names[method]} by slice. {test.about}")


def _slicer(chosen: Choices, results: EvaluationResults) -> Slicer:
    if results.run:
        return Slicer.of_run(chosen.workspace, results.run)
    return Slicer(chosen.context(), results.units(), chosen.settings, results.summary.ndcg)


def _chart(test: EvaluationResults, found: Breakdown, shown: list[Slice]) -> None:
    def list_users() -> None:
        for point in st.session_state["slices"].selection.points:
            if clicked := point.get("customdata"):
                st.query_params["within"] = ": ".join(clicked)

    key = ("slice figure", found.who, found.metric, *map(_name, shown))
    figure = test.made(key, lambda: slices_figure(found, shown))
    show(figure, "slices", on_select=list_users, selection_mode="points")
    st.caption(plain(" ".join([CAPTION, "Click a dot to list its users below.", *found.notes])))


def _losses(
    test: EvaluationResults,
    found: Breakdown,
    keys: Mapping[str, Key],
    method: str,
    names: Mapping[str, str],
) -> None:
    others = {name: label for name, label in names.items() if name != method}
    usual = usual_rival(list(keys.values()), keys[method])
    other = _read("against", sorted(others, key=lambda name: keys[name] != usual))
    groups = {"everyone": None} | {_name(one): one for one in found.slices}
    within = _read("within", list(groups))
    lost = test.made(
        ("losses", method, other, found.metric),
        lambda: losses(test.cells, keys[method], keys[other], found.metric),
    )
    if group := groups[within]:
        lost = lost[lost["user"].isin(group.users)]
    section("On whom does it lose most?", losses_sentence(lost, names[method], names[other]))
    with st.container(horizontal=True):
        _picker("Against", "against", other, others)
        _picker("Among", "within", within, {name: name[0].upper() + name[1:] for name in groups})
    frame = loss_table(lost, names[method], names[other])
    if not len(frame):
        return
    st.caption("Click a score to open that user's decisions, with their explanation.")
    picked = table(
        frame,
        "losses",
        caption=f"{found.metric} by user. {test.about}",
        key=f"losses-{method}-{other}-{found.metric}-{within}",
        on_select="rerun",
        selection_mode="single-cell",
        height=min(35 * len(frame) + 38, 283),
    )
    for row, column in picked.selection.cells:
        key = keys[other if column == names[other] else method]
        open_decisions(test, frame["User"].iloc[row], key, found.metric)


def _name(one: Slice) -> str:
    return f"{one.by}: {one.name}"


def _read(name: str, options: list[str]) -> str:
    """What one run or metric offers, the next may lack: that is no mistake of the address."""
    return address.read(name, options, elsewhere=[st.query_params.get(name, "")])


def _picker(label: str, name: str, value: str, options: Mapping[str, str]) -> None:
    bound = address.bound(name, value, among=list(options))
    st.selectbox(label, list(options), format_func=options.__getitem__, **bound)
