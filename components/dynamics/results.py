"""The results that the dynamics page can show: stored runs, an example, an uploaded file."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, Generic, NoReturn, TypeVar
from uuid import uuid4

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.experiments.psydybench.frames import population_of, raters_of, scored_units
from core.experiments.psydybench.job import DynamicsJob
from core.experiments.psydybench.results import DynamicsSummary, PersonaUnit
from core.experiments.psydybench.spec import DynamicsSpec
from core.experiments.psydybench.summary import summarise
from core.runs.context import RunContext
from core.runs.executor import run_in_memory
from core.runs.job import Summary, Unit
from core.workspace import Run

from ..common.launch import unfinished, watch
from ..shell import address
from ..shell.choices import current, workspace

T = TypeVar("T")

EXAMPLE = "example"
UPLOAD = "upload"
_EXAMPLE_SPEC = DynamicsSpec(cultures=True)
_KEPT = 200
_SWITCHED = "dynamics-switched"
# For each kind of run: the query parameter that picks one, and those that apply within it.
_PARAMS = {
    "dynamics": ("result", ("rater", "scoring", "state", "persona", "day")),
    "variability": ("comparison", ("agent", "whose")),
}


class Shown(Generic[Unit, Summary]):
    """A summary, with its units read on demand. Sessions share it: change nothing in it."""

    def __init__(
        self, source: str, summary: Summary, load: Callable[[], dict[str, Unit]] = dict
    ) -> None:
        self.source, self.summary, self._load = source, summary, load
        self._made: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """A figure or table of this result, made the first time that it is asked for."""
        made: T | None = self._made.get(key)
        if made is None:
            if len(self._made) > _KEPT:
                self._made = {}
            made = self._made[key] = make()
        return made

    @cached_property
    def units(self) -> dict[str, Unit]:
        return self._load()


class ShownDynamics(Shown[PersonaUnit, DynamicsSummary]):
    """An uploaded file has no `spec` and no units, and is given its `ratings`."""

    def __init__(
        self,
        source: str,
        summary: DynamicsSummary,
        spec: DynamicsSpec | None = None,
        load: Callable[[], dict[str, PersonaUnit]] = dict,
    ) -> None:
        super().__init__(source, summary, load)
        self.spec = spec

    @cached_property
    def ratings(self) -> dict[str, pd.DataFrame]:
        """Each rater's ratings, by its name."""
        units = scored_units(self.units.values())
        raters = raters_of(self.spec, units, population_of(units)) if self.spec else []
        return {rated.name: rated.ratings for rated in raters}

    def scored(self, scoring: str) -> "ShownDynamics":
        """The same ratings under either scoring."""
        if not self.spec or scoring == self.summary.scoring:
            return self
        spec = self.spec.model_copy(update={"scoring": scoring})

        def rescore() -> ShownDynamics:
            summary = summarise(spec, self.units.values())
            return ShownDynamics(self.source, summary, self.spec, lambda: self.units)

        return self.once(scoring, rescore)


def version(run: Run) -> Hashable:
    """With its id, the key under which what is read from a run may be cached."""
    return str(workspace().home), run.revision


def unit_loader(run_id: str, model: type[Unit]) -> Callable[[], dict[str, Unit]]:
    runs = workspace().runs
    return lambda: {name: model.model_validate(body) for name, body in runs.units(run_id).items()}


@st.cache_resource(max_entries=6, show_spinner=False)
def stored(run_id: str, version: Hashable) -> ShownDynamics:
    run = workspace().runs.get(run_id)
    summary = DynamicsSummary.model_validate(run.summary)
    spec = DynamicsSpec.model_validate(run.spec)
    return ShownDynamics(run_id, summary, spec, unit_loader(run_id, PersonaUnit))


@st.cache_resource(show_spinner="Seeding 300 personas, then writing and rating their days")
def example() -> ShownDynamics:
    """A free run done on the spot, so that the page has something to show before any other."""
    units, summary = run_in_memory(DynamicsJob(_EXAMPLE_SPEC, RunContext(None)))
    return ShownDynamics(EXAMPLE, summary, _EXAMPLE_SPEC, lambda: units)


@st.cache_resource(max_entries=_KEPT, show_spinner=False)
def _has_results(run_id: str, version: Hashable) -> bool:
    return bool(workspace().runs.get(run_id).results)


def pick(kind: str, runs: Sequence[Run], extra: dict[str, str], box: DeltaGenerator) -> Run | str:
    """The run or the key of `extra` that the URL names; by default the latest finished run.

    A run with nothing to show yet gives way to that default, under its progress.
    """
    name, within = _PARAMS[kind]
    by_id = {run.id: run for run in runs}
    labels = {run.id: f"{run.title} · {', '.join(run.engines)} · {run.id}" for run in runs} | extra
    fallback = next((run.id for run in runs if run.status == "finished"), EXAMPLE)
    browsed = current().run
    key = address.read(
        name, list(labels), browsed.id if browsed and browsed.id in by_id else fallback
    )
    for run in runs:
        if run.active:
            watch(run.id)
    if asked := by_id.get(key):
        if asked.resumable:
            unfinished(asked)
        if asked.active or not _has_results(asked.id, version(asked)):
            key = fallback
    box.selectbox(
        "Run", list(labels), format_func=labels.__getitem__, **address.bound(name, key, within)
    )
    return by_id.get(key, key)


def switch_to(kind: str, key: str, **params: str) -> NoReturn:
    """Show another result from its start, at the top of the page."""
    name, within = _PARAMS[kind]
    kept = {k: v for k, v in st.query_params.to_dict().items() if k not in within}
    st.query_params.from_dict(kept | {name: key} | params)
    st.session_state[_SWITCHED] = True
    st.rerun()


def scroll_to_result() -> None:
    """The buttons are at the foot of the page, and what they start appears at its head."""
    place = st.empty()
    if st.session_state.pop(_SWITCHED, False):
        # The comment differs each time, or the browser would not run the script again.
        scroll = "document.querySelector('[data-testid=stMain]').scrollTo(0, 0)"
        place.html(f"<script>{scroll} // {uuid4()}</script>", unsafe_allow_javascript=True)
