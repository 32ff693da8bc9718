"""The one view of a run of any kind: its picker, progress, results, notes and downloads.

A page calls `open_run`, and gives what that returns to `show_results`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.datasets import Dataset
from core.domain import UnknownChoice
from core.domain.engines import engine_label
from core.domain.wording import count
from core.runs.kinds import kind_named
from core.runs.spec import RunSpec
from core.workspace import Run, Workspace
from core.workspace.results import Results, preview_results, stored_results

from ..common.launch import launch, unfinished, watch
from ..common.text import header, lead, plain
from ..common.transfer import run_downloads
from ..shell import address, demo
from ..shell.choices import Choices, workspace
from .form import RunForm, draw_form
from .sections import Click, PageRenderer

_FIRST_LOOK = 5  # the units that a run under way needs before it is shown
# A button's confirmation gets a line of its own, below the row of buttons.
_BAR_STYLE = """<style>
.st-key-run-bar > div:has([data-testid="stNumberInput"]) { flex: 1 0 100%; order: 1; }
</style>"""


@dataclass(frozen=True)
class Unstored:
    """Results that are no stored run, such as an uploaded file's, with their picker's label."""

    label: str
    load: Callable[[], Results]


@dataclass(frozen=True)
class RunView:
    """What a page says about the runs that it shows. Only the `form` is needed.

    `presets` are buttons that start a run at once, by their labels. Until there is a run, the page
    shows a `preview`, which must be small and free, or else the `invitation` and the form.
    `includes` narrows the kind's runs, and `question` replaces the kind's own heading. The address
    names the open run as `parameter`; opening another drops the parameters in `clears`.

    `unstored` adds results that are no runs to the picker, by their names in the address, and the
    first stands in for a preview. `controls` draws the page's own widgets beside the picker, and
    returns the results to show.
    """

    form: RunForm
    presets: Mapping[str, RunSpec] = field(default_factory=dict)
    preview: RunSpec | None = None
    invitation: str = "There is no run to show yet."
    includes: Callable[[Run], bool] = lambda run: True
    question: str = ""
    parameter: str = "run"
    clears: Sequence[str] = ()
    unstored: Mapping[str, Unstored] = field(default_factory=dict)
    controls: Callable[[Results], Results] = lambda results: results


def open_run(chosen: Choices, view: RunView) -> Results | None:
    """Draw the heading, the start buttons, the picker and any progress. Return what to show."""
    kind = kind_named(view.form.kind)
    dataset = chosen.dataset if kind.spec_class.uses_dataset() else None
    fingerprint = dataset.fingerprint if dataset else None
    runs = list(filter(view.includes, chosen.workspace.runs.list(view.form.kind, fingerprint)))
    wanted = _wanted(chosen, view, runs)
    run = _to_show(wanted, runs)
    unstored = st.query_params.get(view.parameter, "")
    if unstored in view.unstored:
        run = None
    else:
        unstored = next(iter(view.unstored), "")
    question = view.question or kind.question
    heading = st.empty()
    with heading:
        header(question, _subtitle(chosen, dataset, run or wanted))
    if demo.show_progress(chosen, view.form.kind, view.form.name):
        return None
    if not (runs or view.preview or unstored):
        lead(view.invitation)
        _follow(chosen, view, draw_form(chosen, view.form))
        return None
    bar = _bar(chosen, view, dataset, runs, run.id if run else unstored)
    _progress(runs, run, wanted)
    if run:
        results = cached_results(chosen.workspace, run)
    elif unstored:
        results = view.unstored[unstored].load()
    elif view.preview and not (wanted and wanted.active):
        results = _preview(chosen, view.preview, dataset)
    else:
        return None
    with bar:
        results = view.controls(results)
    with heading:
        header(question, results.about)
    return results


def show_results(
    results: Results,
    clicks: Mapping[str, Click] | None = None,
    slots: Mapping[str, Callable[..., None]] | None = None,
    picked: Mapping[str, str] | None = None,
) -> None:
    """Draw the results' sections, with their notes and their downloads. See `PageRenderer`."""
    rows = getattr(results.summary, "results", ())
    unusable = any(getattr(row, "invalid", 0) for row in rows)
    if results.notes and unusable:
        st.warning("\n\n".join(map(plain, results.notes)), icon=":material/report:")
    if parts := results.sections():
        PageRenderer(results, clicks or {}, slots or {}, picked=picked or {}).draw(parts)
    else:
        lead(results.verdict or "This run has no results.")
    if results.notes and not unusable:
        label = f"{count(len(results.notes), 'note')} on these results"
        with st.expander(label, expanded=not parts, icon=":material/report:"):
            st.markdown("\n".join(f"- {plain(note)}" for note in results.notes))
    if results.run and not results.run.active:
        run_downloads(results.run)


def run_page(chosen: Choices, kind: str) -> None:
    """Draw the whole page of a kind of run that adds nothing of its own."""
    if results := open_run(chosen, RunView(RunForm(kind))):
        show_results(results)


def cached_results(space: Workspace, run: Run) -> Results:
    """Read a run's results once for all visitors, and again when the run has moved on."""
    return _stored(space, str(space.home), run.id, run.revision)


def run_label(run: Run) -> str:
    """Name a run in a list: when it began, what it is, its engines and its id."""
    began = datetime.fromtimestamp(run.created)
    return f"{began:%d %b %H:%M} · {run.title} · {', '.join(run.engines)} · {run.id}"


def _memory_key(chosen: Choices, view: RunView) -> str:
    return "-".join(["open-run", view.form.kind, view.form.name, chosen.dataset.fingerprint])


def _wanted(chosen: Choices, view: RunView, runs: Sequence[Run]) -> Run | None:
    """Find the run that the address names, or else the one that was open here last."""
    by_id = {run.id: run for run in runs}
    key = _memory_key(chosen, view)
    browsed = chosen.run.id if chosen.run else None
    named = st.query_params.get(view.parameter)
    # The shell reports an unknown `run`, which may be of any kind.
    if view.parameter != "run" and named and named not in (*by_id, *view.unstored):
        address.reject(UnknownChoice(view.parameter, named, by_id), view.parameter, "")
    for run_id in (named, browsed, st.session_state.get(key)):
        if run_id in by_id:
            st.session_state[key] = run_id
            return by_id[run_id]
    return None


def _to_show(wanted: Run | None, runs: Sequence[Run]) -> Run | None:
    """Take the wanted run, or the latest with results. None stands in for one under way."""
    if wanted and _has_results(wanted):
        return wanted
    if wanted and wanted.active:
        return None
    return next(filter(_has_results, runs), None)


def _has_results(run: Run) -> bool:
    return run.done >= (_FIRST_LOOK if run.active else 1)


def _subtitle(chosen: Choices, dataset: Dataset | None, run: Run | None) -> str:
    """Say what is about to be shown. Unlike the results themselves, this is known at once."""
    if run:
        return " · ".join(filter(None, [run.title, run.dataset_name]))
    if dataset:
        return f"{dataset.name} · {engine_label(chosen.engine_name)}"
    return ""


def _bar(
    chosen: Choices, view: RunView, dataset: Dataset | None, runs: Sequence[Run], shown: str
) -> DeltaGenerator:
    """Draw the row of the presets, the form's button and the picker, and return that row."""
    st.html(_BAR_STYLE)
    bar = st.container(horizontal=True, vertical_alignment="center", key="run-bar")
    with bar:
        for number, (label, spec) in enumerate(view.presets.items()):
            key = f"start-preset-{number}"
            _follow(chosen, view, launch(plain(label), spec, dataset, key=key, primary=number == 0))
        # The key changes when a run starts, which closes the panel.
        key = f"new-run-{st.session_state.get('runs-started', 0)}"
        panel = st.popover("New run", icon=":material/add:", key=key, on_change="rerun")
        if panel.open:
            with panel, st.container(width=680):
                _follow(chosen, view, draw_form(chosen, view.form))
        labels = {run.id: run_label(run) for run in runs if run.done}
        labels |= {name: other.label for name, other in view.unstored.items()}
        if shown and len(labels) > 1:
            clears = ("engine", *view.clears)
            bound = address.bound(view.parameter, shown, clears, among=list(labels))
            st.selectbox(
                "Run",
                list(labels),
                format_func=labels.__getitem__,
                label_visibility="collapsed",
                **bound,
            )
    return bar


def _follow(chosen: Choices, view: RunView, started: Run | None) -> None:
    """Make a run that has just been started the open one."""
    if started is None:
        return
    st.session_state[_memory_key(chosen, view)] = started.id
    st.session_state["runs-started"] = st.session_state.get("runs-started", 0) + 1
    for name in ("run", view.parameter, *view.clears):
        st.query_params.pop(name, None)
    st.rerun()


def _progress(runs: Sequence[Run], shown: Run | None, wanted: Run | None) -> None:
    """Follow the runs under way, and offer to resume those that the visitor would look for."""
    for run in runs:
        stopped_at_once = run is runs[0] and not run.done
        if run.active:
            watch(run.id, partial(_redraw_as_it_grows, run))
        elif run.resumable and (run is shown or run is wanted or run.waiting or stopped_at_once):
            unfinished(run)


def _redraw_as_it_grows(drawn: Run) -> None:
    """Draw the page again with a run's results so far, whenever its units have trebled."""
    done = workspace().runs.get(drawn.id, summary=False).done
    enough = 3 * drawn.done if drawn.done >= _FIRST_LOOK else _FIRST_LOOK
    if done >= enough:
        st.rerun()


def _preview(chosen: Choices, spec: RunSpec, dataset: Dataset | None) -> Results:
    """Run the spec on the embedded engine, whichever engine the sidebar names."""
    if chosen.engine.paid:
        notice = f"{chosen.engine.name} has no results yet. Below is the embedded engine's preview."
        st.info(plain(notice), icon=":material/info:")
    fields = type(spec).model_fields
    engines = ("engine", "engines", "profile_engine")
    free = spec.model_copy(update={n: fields[n].default for n in engines if n in fields})
    data = (dataset.name, dataset.fingerprint) if dataset else ()
    key = (str(chosen.workspace.home), *data, free.model_dump_json())
    return _previewed(chosen.workspace, free, dataset, key)


@st.cache_resource(max_entries=16, show_spinner="Reading the run")
def _stored(_space: Workspace, home: str, run_id: str, revision: object) -> Results:
    return stored_results(_space, run_id)


@st.cache_resource(max_entries=16, show_spinner="Trying a small run on the embedded engine")
def _previewed(
    _space: Workspace, _spec: RunSpec, _dataset: Dataset | None, key: tuple[str, ...]
) -> Results:
    return preview_results(_space, _spec, _dataset)
