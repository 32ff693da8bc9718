"""A study as a run: the same methods and users under each of its conditions."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ...domain import EngineSpec, Json, Unavailable, Workload, choose
from ...runs.context import RunContext
from ...runs.job import Job
from ..evaluation.runner import Runner
from ..evaluation.scores import tally
from ..evaluation.spec import StudySpec
from ..evaluation.summary import Cells, notes, pair_rows, reported, result_rows
from ..evaluation.verdict import users_text
from . import findings
from . import verdict as study_verdicts
from .designs import STUDIES
from .passes import PassesJob

_Findings = Callable[[Cells, Mapping[str, Json]], list[Json]]

_ANALYSES: dict[str, tuple[_Findings | None, Callable[[Json], str]]] = {
    "position": (findings.position_findings, study_verdicts.position),
    "popularity": (findings.popularity_findings, study_verdicts.popularity),
    "history": (findings.history_findings, study_verdicts.history),
    "priors": (findings.priors_findings, study_verdicts.priors),
    "backbones": (None, study_verdicts.backbones),
}
_PAIRED = ("popularity", "history", "backbones")


class StudyJob:
    """The job that a study's name calls for."""

    def __init__(self, spec: StudySpec, context: RunContext) -> None:
        choose("study", spec.study, STUDIES)
        self._job: Job = (
            PassesJob(spec, context) if spec.study == "passes" else _Trials(spec, context)
        )
        self.title = self._job.title
        self.engines: Sequence[EngineSpec] = self._job.engines
        self._name = spec.study

    def units(self, done: Mapping[str, Json]) -> Sequence[str]:
        return self._job.units(done)

    def work(self, unit: str) -> Json:
        return self._job.work(unit)

    def summarise(self, done: Mapping[str, Json]) -> Json:
        return {"study": self._name} | self._job.summarise(done)

    def workloads(self, done: Mapping[str, Json]) -> Sequence[Workload]:
        return self._job.workloads(done)


class _Trials(Runner):
    """A study in which agents make decisions."""

    def __init__(self, spec: StudySpec, context: RunContext) -> None:
        self._name, study = spec.study, STUDIES[spec.study]
        conditions = list(study.conditions(context.dataset))
        if not conditions:
            raise Unavailable(
                f"'{context.dataset.name}' has none of the fields that this study varies."
            )
        methods = (*(spec.methods or study.methods), *study.controls)
        super().__init__(spec, context, methods, conditions, study.min_train)
        self._ranked: np.ndarray | None = None

    @property
    def title(self) -> str:
        return f"Study of {self._name}: {users_text(len(self.cohort))} × {self.spec.runs}"

    def work(self, unit: str) -> Json:
        body = super().work(unit)
        if self._name != "popularity":
            return body
        ids = (item for instance in body["instances"] for item in instance["candidates"])
        items = self.dataset.items(ids)
        counts = [item.popularity or 0 for item in items.values()]
        return body | {"percentiles": dict(zip(items, self._percentiles(counts), strict=True))}

    def summarise(self, done: Mapping[str, Json]) -> Json:
        cells = tally(done.values(), self.spec.ndcg)
        groups = list(reported(cells, self.conditions, self.methods))
        find, conclude = _ANALYSES[self._name]
        results = [row for group in groups for row in result_rows(*group)]
        if self._name == "backbones":
            results = [row | {"condition": row["engine"]} for row in results]
        paired = groups if self._name in _PAIRED else []
        summary: Json = {
            "results": results,
            "pairs": [row for group in paired for row in pair_rows(*group)],
            "findings": find(cells, done) if find else [],
            "notes": notes(self, done, cells),
            "ndcg": self.spec.ndcg,
        }
        if self._name == "popularity":
            summary["wrong_picks"] = findings.wrong_pick_rows(done)
        return {"verdict": conclude(summary) if results else "There are no results yet."} | summary

    def _percentiles(self, counts: Sequence[int]) -> list[float]:
        """The share of the catalogue that is less popular, with ties counted by half."""
        if self._ranked is None:
            self._ranked = np.sort(self.dataset.popularity)
        below = np.searchsorted(self._ranked, counts, "left")
        through = np.searchsorted(self._ranked, counts, "right")
        return list(((below + through) / (2 * len(self._ranked))).round(4).tolist())
