"""Which run the evaluate and bias pages show, and its results and figures, each made once."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any, Generic, TypeVar

import streamlit as st

from core.domain import EngineSpec, Json, Result, TraitscopeError
from core.domain.engines import engine_label
from core.experiments.studies.designs import STUDIES
from core.experiments.studies.results import StudySummary
from core.recommenders.references import REFERENCE_ENGINE
from core.runs.cohort import Population, Tested
from core.runs.executor import read_units, run_in_memory
from core.runs.kinds import load_spec
from core.runs.scoring.design import Design
from core.runs.scoring.fair_test import cells_of_test, split_tests
from core.runs.scoring.results import EvaluationSummary, EvaluationUnit, Score
from core.runs.scoring.scores import Cells, tally
from core.runs.scoring.tables import PAPER_TABLES
from core.workspace import Run, Workspace

from ..common.launch import unfinished, watch
from ..common.text import lead, plain
from ..common.transfer import run_downloads
from ..shell import address
from ..shell.choices import Choices, workspace

T = TypeVar("T")
Summary = TypeVar("Summary", EvaluationSummary, StudySummary)

_SUMMARIES: dict[str, type[Result]] = {"evaluate": EvaluationSummary, "study": StudySummary}
_PREVIEW = {"users": 8, "runs": 3, "engines": (EngineSpec(),), "profile_engine": None}
_PREVIEW_TITLE = "A preview of a few users, until there is a run to show"
_FIRST_LOOK = 5  # users that a running run needs before it is shown


@dataclass(frozen=True)
class Results(Generic[Summary]):
    """A stored run's results, or a preview's if `run` is None. Shared by all visitors.

    For one test of a run that holds two, `condition` is that of its instances.
    """

    title: str
    dataset: str
    fingerprint: str
    summary: Summary
    units: Callable[[], Mapping[str, Json | Result]]
    run: Run | None = None
    condition: str | None = None
    _made: dict[tuple[object, ...], Any] = field(default_factory=dict, init=False)

    @property
    def rows(self) -> list[Score]:
        return self.summary.results

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(row.metric for row in self.rows))

    @property
    def about(self) -> str:
        agents = [r.engine for r in self.rows if r.method != "position-biased"]
        engines: list[str] = [name for name in dict.fromkeys(agents) if name != REFERENCE_ENGINE]
        parts = [self.title, self.dataset, *map(engine_label, engines), self.who]
        return " · ".join(filter(None, parts))

    @property
    def who(self) -> str:
        return self.summary.cohort.sentence if self.summary.cohort else ""

    @property
    def cells(self) -> Cells:
        def count() -> Cells:
            units = map(EvaluationUnit.model_validate, self.units().values())
            cells = tally(units, self.summary.ndcg)
            return cells if self.condition is None else cells_of_test(cells, self.condition)

        return self.made(("cells",), count)

    def made(self, key: tuple[object, ...], make: Callable[[], T]) -> T:
        """A figure or table of these results, made on first use."""
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made


EvaluationResults = Results[EvaluationSummary]


def tests_of(results: EvaluationResults) -> dict[str, EvaluationResults]:
    """The run's tests by their negatives, the fair one first."""

    def split() -> dict[str, EvaluationResults]:
        tests = split_tests(results.summary)
        return {
            test.negatives: replace(results, summary=test, condition=condition)
            for condition, test in tests.items()
        }

    return results.made(("tests",), split)


def pick_run(chosen: Choices, runs: Sequence[Run]) -> Run | None:
    """The run that the address names, or else the latest that has something to show."""
    named = chosen.run.id if chosen.run else None
    ready = [run for run in runs if run.done >= (_FIRST_LOOK if run.active else 1)]
    return next((run for run in ready if run.id == named), ready[0] if ready else None)


def awaited(chosen: Choices, runs: Sequence[Run], shown: Run | None) -> bool:
    """Whether the address names one of the runs, which has nothing to show yet."""
    named = chosen.run.id if chosen.run else None
    return any(run.id == named and run.active and run is not shown for run in runs)


def run_picker(runs: Sequence[Run], shown: Run | None) -> None:
    names = {run.id: run_name(run) for run in runs if run.done}
    if shown and len(names) > 1:
        st.selectbox(
            "Run",
            list(names),
            format_func=names.__getitem__,
            label_visibility="collapsed",
            **address.bound(
                "run", shown.id, clears=("engine", "metric", "method", "other", "test")
            ),
        )


def read_metric(metrics: Sequence[str], default: str) -> str:
    every = [metric for group in PAPER_TABLES.values() for metric in group]
    return address.read("metric", metrics, default, elsewhere=every)


def metric_picker(metrics: Sequence[str], shown: str) -> None:
    st.selectbox("Metric", metrics, width=180, **address.bound("metric", shown, among=metrics))


def run_name(run: Run) -> str:
    when = datetime.fromtimestamp(run.created).strftime("%d %b %H:%M")
    title = run.title.removeprefix("Evaluation of ").removeprefix("Study of ")
    return f"{when} · {title} · {', '.join(run.engines)} · {run.id}"


def progress(runs: Sequence[Run], shown: Run | None) -> None:
    """Follow the active runs, and offer to resume the shown or the latest one."""
    for run in runs:
        if run.active:
            watch(run.id, partial(_refresh, run))
        elif run.resumable and (run is shown or run.waiting or (run is runs[0] and not run.done)):
            unfinished(run)


def _refresh(drawn: Run) -> None:
    """Redraw the page with a run's results so far, whenever its users have trebled."""
    done = workspace().runs.get(drawn.id, summary=False).done
    if done >= (3 * drawn.done if drawn.done >= _FIRST_LOOK else _FIRST_LOOK):
        st.rerun()


def stored_results(space: Workspace, run: Run) -> Results:
    return _stored(space, str(space.home), run.id, run.revision)


@st.cache_resource(max_entries=16, show_spinner="Reading the run")
def _stored(_space: Workspace, home: str, run_id: str, revision: object) -> Results:
    run = _space.runs.get(run_id)
    units = partial(_space.runs.lazy_units, run_id)
    summary: Any
    if run.status in ("queued", "running", "waiting", "interrupted") or not run.summary:
        job = _space.job(load_spec(run.kind, run.spec), _space.dataset_of(run))
        summary = job.summarise(read_units(job, units()))
    else:
        summary = _SUMMARIES[run.kind].model_validate(run.summary)
    if run.kind == "evaluate":  # the oldest summaries do not name their negatives
        summary = summary.model_copy(update={"negatives": run.settings.negatives})
    if summary.cohort is None and not run.imported:
        summary = summary.model_copy(update={"cohort": _tested(_space, run)})
    return Results(run.title, run.dataset_name, run.dataset, summary, units, run)


def _tested(space: Workspace, run: Run) -> Tested | None:
    """Whom a run tested, where its summary is too old to say."""
    with suppress(TraitscopeError):
        if dataset := space.dataset_of(run):
            least = STUDIES[run.spec["study"]].min_train if run.kind == "study" else 1
            population = Population.of(dataset, "longest", min_train=least)
            return population.tested(space.runs.unit_names(run.id))
    return None


def about(chosen: Choices, run: Run | None) -> str:
    """What the page is about to show. Unlike the preview itself, this is known at once."""
    if run:
        return stored_results(chosen.workspace, run).about
    engine = engine_label(chosen.context().engine(EngineSpec()).name)
    return f"{_PREVIEW_TITLE} · {chosen.dataset.name} · {engine}"


def results_of(chosen: Choices, run: Run | None, spec: Design) -> Results:
    """With no run, `spec` for a few users on the embedded engine: something real to show."""
    if run:
        return stored_results(chosen.workspace, run)
    if chosen.engine.paid:
        notice = f"{chosen.engine.name} has no results yet. Below is the embedded engine's preview."
        st.info(plain(notice), icon=":material/info:")
    dataset = chosen.dataset
    free = spec.model_copy(update=_PREVIEW | ({"runs": spec.runs} if dataset.one_person else {}))
    key = (str(chosen.workspace.home), dataset.name, dataset.fingerprint, free.model_dump_json())
    return _preview(chosen, free, key)


@st.cache_resource(max_entries=16, show_spinner="Trying a few users on the embedded engine")
def _preview(_chosen: Choices, _spec: Design, key: tuple[str, ...]) -> Results:
    dataset = _chosen.dataset
    units, summary = run_in_memory(_chosen.workspace.job(_spec, dataset))
    title = "A preview, not stored" if dataset.one_person else _PREVIEW_TITLE
    return Results(title, dataset.name, dataset.fingerprint, summary, lambda: units)


def show_results(results: Results, view: Callable[[Results], None]) -> None:
    """A view with its notes (as a warning above if replies were unusable) and its downloads."""
    text = "\n\n".join(map(plain, results.summary.notes))
    unusable = any(row.invalid for row in results.rows)
    if text and unusable:
        st.warning(text, icon=":material/report:")
    if results.rows:
        view(results)
    else:
        lead("This run has no results: none of its users could be asked anything.")
    if not results.run:
        st.caption(plain(results.who))
    if text and not unusable:
        st.caption(text)
    if results.run and not results.run.active:
        run_downloads(results.run)
