"""The job of a study, which tries the same methods and users under several conditions."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ...domain import Result, Unavailable, Workload, choose
from ...runs.context import RunContext
from ...runs.job import Job
from ...runs.scoring.runner import ScoringJob
from ...runs.scoring.scores import tally
from ...runs.scoring.summary import notes, pair_rows, reported, score_rows
from ...runs.scoring.wording import ONE_USER
from ...tasks import FAIR
from .designs import STUDIES
from .findings import wrong_pick_rows
from .results import StudySummary, StudyUnit
from .spec import StudySpec


class StudyJob:
    """Runs a study and writes its verdict. The work is done by the job that the study names."""

    def __init__(self, spec: StudySpec, context: RunContext) -> None:
        self._name = choose("study", spec.study, STUDIES)
        make = STUDIES[self._name].job or _DecisionsJob
        self._job: Job[Any, StudySummary] = make(spec, context)
        self.title = self._job.title
        self.engines = self._job.engines
        self.unit_model = self._job.unit_model

    def units(self, done: Mapping[str, Result]) -> Sequence[str]:
        return self._job.units(done)

    def work(self, unit: str) -> Result:
        made: Result = self._job.work(unit)
        return made

    def summarise(self, done: Mapping[str, Result]) -> StudySummary:
        summary = self._job.summarise(done)
        if summary.available:
            verdict = STUDIES[self._name].verdict(summary)
        elif summary.results:
            verdict = f"The answer is unavailable: {ONE_USER}."
        else:
            verdict = "There are no results yet."
        if summary.cohort:
            verdict += f" {summary.cohort.sentence}"
        return summary.model_copy(update={"study": self._name, "verdict": verdict})

    def workloads(self, done: Mapping[str, Result]) -> Sequence[Workload]:
        return self._job.workloads(done)


class _DecisionsJob(ScoringJob[StudySummary]):
    """The job of most studies, in which agents make decisions under each condition."""

    unit_model = StudyUnit

    def __init__(self, spec: StudySpec, context: RunContext) -> None:
        self._name = spec.study
        self._study = STUDIES[spec.study]
        every = self._study.conditions(context.dataset)
        conditions = [one for one in every if spec.fair_test or one.negatives != FAIR]
        if not conditions:
            raise Unavailable(
                f"'{context.dataset.name}' has none of the fields that this study varies."
            )
        methods = (*(spec.methods or self._study.methods), *self._study.controls)
        super().__init__(spec, context, methods, conditions, self._study.min_train)

    @property
    def title(self) -> str:
        return f"Study of {self._study.title.lower()}: {self.design_text}"

    def work(self, unit: str) -> StudyUnit:
        played = super().work(unit)
        ids = [item for instance in played.instances for item in instance.candidates]
        percentiles = self._percentiles(ids) if self._study.wrong_picks else {}
        return StudyUnit(**dict(played), percentiles=percentiles)

    def summarise(self, done: Mapping[str, StudyUnit]) -> StudySummary:  # type: ignore[override]
        study = self._study
        cells = tally(done.values(), self.spec.ndcg)
        groups = list(reported(cells, self.conditions, self.methods))
        results = [row for group in groups for row in score_rows(*group)]
        if study.across_engines:
            results = [row.model_copy(update={"condition": row.engine}) for row in results]
        summary = StudySummary(
            cohort=self.tested(done),
            results=results,
            pairs=[row for group in groups for row in pair_rows(*group)] if study.paired else [],
            findings=study.findings(cells, done),
            notes=notes(self, done, cells),
            ndcg=self.spec.ndcg,
            dated=self.dataset.has_times,
        )
        if study.wrong_picks:
            return summary.model_copy(update={"wrong_picks": wrong_pick_rows(done)})
        return summary

    @cached_property
    def _ranked(self) -> np.ndarray:
        return np.sort(self.dataset.popularity)

    def _percentiles(self, ids: Sequence[str]) -> dict[str, float]:
        """By item, the share of the catalogue that is less popular, with ties counted by half."""
        items = self.dataset.items(ids)
        counts = [item.popularity or 0 for item in items.values()]
        below = np.searchsorted(self._ranked, counts, "left")
        through = np.searchsorted(self._ranked, counts, "right")
        shares = ((below + through) / (2 * len(self._ranked))).round(4)
        return dict(zip(items, shares.tolist(), strict=True))
