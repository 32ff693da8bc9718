"""The results that the dynamics page can show: stored runs, an example, an uploaded file."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NoReturn, TypeVar

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain import Json
from core.experiments.psydybench.job import DynamicsJob
from core.experiments.psydybench.results import population_of
from core.experiments.psydybench.spec import DynamicsSpec
from core.experiments.psydybench.summary import raters_of, scored_units, summarise
from core.runs.context import RunContext
from core.runs.job import Job
from core.workspace import Run

from ..common.launch import unfinished, watch
from ..shell import address
from ..shell.choices import current, workspace

T = TypeVar("T")

EXAMPLE = "example"
UPLOAD = "upload"
_EXAMPLE_SPEC = DynamicsSpec(cultures=True)
_KEPT = 200
# For each kind of run: the query parameter that picks one, and those that apply within it.
_PARAMS = {
    "dynamics": ("result", ("rater", "scoring", "state", "persona", "day")),
    "variability": ("comparison", ("agent", "whose")),
}


class Result:
    """A summary, with its units read on demand. Sessions share it: change nothing in it."""

    def __init__(
        self,
        source: str,
        summary: Json,
        spec: Json | None,
        load: Callable[[], dict[str, Json]] = dict,
    ) -> None:
        self.source, self.summary, self.spec, self._load = source, summary, spec, load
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
    def units(self) -> dict[str, Json]:
        return self._load()

    @cached_property
    def ratings(self) -> dict[str, pd.DataFrame]:
        """Each dynamics rater's ratings, by its name."""
        units = scored_units(list(self.units.values()))
        raters = raters_of(DynamicsSpec.model_validate(self.spec), units, population_of(units))
        return {rated.name: rated.ratings for rated in raters}

    def scored(self, scoring: str) -> "Result":
        """The same ratings under the other scoring."""

        def rescore() -> Result:
            spec = DynamicsSpec.model_validate((self.spec or {}) | {"scoring": scoring})
            summary = summarise(spec, list(self.units.values()))
            return Result(self.source, summary, self.spec, lambda: self.units)

        return self if scoring == self.summary["scoring"] else self.once(scoring, rescore)


def stored(run: Run) -> Result:
    return _stored(str(workspace().home), run.id, run.done, run.status)


@st.cache_resource(max_entries=6, show_spinner=False)
def _stored(home: str, run_id: str, done: int, status: str) -> Result:
    runs = workspace().runs
    run = runs.get(run_id)
    return Result(run_id, run.summary, run.spec, lambda: runs.units(run_id))


@st.cache_resource(show_spinner="Seeding 300 personas, then writing and rating their days")
def example() -> Result:
    return rehearse(
        DynamicsJob(_EXAMPLE_SPEC, RunContext(None)), _EXAMPLE_SPEC.model_dump(mode="json")
    )


def rehearse(job: Job, spec: Json) -> Result:
    """A free job done on the spot, so that the page has something to show before any run."""
    units = {unit: job.work(unit) for unit in job.units({})}
    return Result(EXAMPLE, job.summarise(units), spec, lambda: units)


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
        if asked.active or not stored(asked).summary.get("results"):
            key = fallback
    box.selectbox(
        "Run", list(labels), format_func=labels.__getitem__, **address.bound(name, key, within)
    )
    return by_id.get(key, key)


def switch_to(kind: str, key: str) -> NoReturn:
    """Show another result from its start."""
    name, within = _PARAMS[kind]
    kept = {k: v for k, v in st.query_params.to_dict().items() if k not in within}
    st.query_params.from_dict(kept | {name: key})
    st.rerun()
