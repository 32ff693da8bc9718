"""Preparing the demo: free runs that give every page real results to show."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from filelock import FileLock

from ..datasets import Dataset
from ..domain import EngineSpec, TraitscopeError
from ..profiles import example_user
from ..runs.kinds import load_spec
from ..runs.pins import CannotResume
from ..runs.run import Run
from ..runs.spec import RunSpec
from ..tasks import FAIR, available_tasks
from ..workspace.problems import user_message
from ..workspace.workspace import Workspace
from .audit.spec import AuditSpec
from .evaluation.spec import PAPER_METHODS, EvaluationSpec
from .psydybench.spec import DynamicsSpec
from .segments.spec import SegmentsSpec
from .simulation.spec import QUICK_ARMS, SimulationSpec
from .studies.designs import STUDIES
from .studies.spec import StudySpec
from .variability.spec import VariabilitySpec

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DemoRun:
    """One run that the demo needs. `weight` is roughly its share of the time."""

    label: str
    spec: RunSpec
    weight: float


@dataclass(frozen=True)
class DemoProgress:
    """How far the preparation is: its `share` from 0 to 1, and the run that it is `doing`.

    `done` lists the labels of the runs that have ended, and `failed` says why any went wrong.
    """

    share: float = 0.0
    doing: str = ""
    done: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    over: bool = False


def demo_runs(users: int = 30) -> list[DemoRun]:
    """List the runs that the demo needs, in the order in which they are done.

    A smaller cohort is the start of a larger one, so later runs reuse earlier profiles.
    """
    few = min(users, 12)
    studies = [
        DemoRun(
            f"Testing for bias: {name}",
            StudySpec(study=name, users=few if name == "history" else users, runs=2),
            3 if name == "history" else 1,
        )
        for name in STUDIES
    ]
    scoring = EvaluationSpec(
        methods=(*PAPER_METHODS, "swapped"), users=users, runs=3, fair_test=True
    )
    browsing = SimulationSpec.model_validate(
        {"arms": QUICK_ARMS, "users": users, "rounds": 2, "cohort": "qualified"}
    )
    return [
        DemoRun("Building profiles and scoring the methods", scoring, 10),
        DemoRun("Grouping users into segments", SegmentsSpec(users=5 * users, runs=3), 10),
        *studies,
        DemoRun("Letting agents browse four recommenders", browsing, 3),
        DemoRun("Auditing the profiles", AuditSpec(users=users), 3),
        DemoRun("Comparing agents' variation with users'", VariabilitySpec(users=users), 2),
        DemoRun("Following personas from day to day", DynamicsSpec(cultures=True), 2),
    ]


def missing_runs(workspace: Workspace, users: int = 30) -> list[DemoRun]:
    """List the demo's runs for which the workspace has no finished equivalent."""
    finished = [run for run in _own_runs(workspace) if run.status == "finished"]
    return [
        wanted
        for wanted in demo_runs(users)
        if not any(_can_stand_in(run, wanted) for run in finished)
    ]


def prepare(
    workspace: Workspace, on_progress: Callable[[DemoProgress], None] | None = None, users: int = 30
) -> DemoProgress:
    """Do the demo's missing runs, resuming any that were interrupted.

    One run's failure does not stop the rest.
    """
    state = DemoProgress()

    def step(weight: float, part: float) -> None:
        if on_progress:
            on_progress(replace(state, share=state.share + weight * part))

    with FileLock(workspace.home / "demo.lock"):
        todo = missing_runs(workspace, users)
        for wanted in todo:
            weight = wanted.weight / sum(other.weight for other in todo)
            state = replace(state, doing=wanted.label)
            step(weight, 0)
            problem = _do(workspace, wanted, partial(step, weight))
            failed = state.failed
            if problem:
                failed += (f"{wanted.label}: {problem}",)
            done = (*state.done, wanted.label)
            state = DemoProgress(share=state.share + weight, done=done, failed=failed)
        _build_example_user(workspace)
    return replace(state, share=1.0, over=True)


class Preparation:
    """The demo being prepared on a background thread, while pages watch its `progress`."""

    def __init__(self, workspace: Workspace) -> None:
        self.labels = [wanted.label for wanted in missing_runs(workspace)]
        self.progress = DemoProgress(over=not self.labels)
        if self.labels:
            threading.Thread(target=self._work, args=(workspace,), daemon=True).start()

    def _work(self, workspace: Workspace) -> None:
        try:
            self.progress = prepare(workspace, lambda now: setattr(self, "progress", now))
        except Exception as error:
            _log.exception("Preparing the demo failed")
            self.progress = DemoProgress(failed=(user_message(error) or repr(error),), over=True)


def _dataset(workspace: Workspace) -> Dataset:
    return workspace.datasets.open(workspace.datasets.names()[0])


def _own_runs(workspace: Workspace) -> list[Run]:
    """List the runs made here, on the demo's dataset or on none."""
    datasets = ("", _dataset(workspace).fingerprint)
    return [run for run in workspace.runs.list() if run.dataset in datasets and not run.imported]


def _can_stand_in(run: Run, wanted: DemoRun) -> bool:
    """Say whether a run would do in place of the wanted one. It must include the fair test."""
    study = getattr(wanted.spec, "study", None)
    same = (run.kind, run.spec.get("study")) == (wanted.spec.kind, study)
    fair = run.spec.get("negatives", FAIR) == FAIR
    both = run.kind == "evaluate" and run.spec["fair_test"]
    return same and (fair or both) and EngineSpec() in run.settings.agent_engines


def _do(workspace: Workspace, wanted: DemoRun, step: Callable[[float], None]) -> str:
    """Do one run, or continue it if it was begun. Return why it did not finish, or ''."""

    def report(run: Run) -> None:
        step(run.progress)

    begun = _begun(workspace, wanted)
    data = None if isinstance(wanted.spec, DynamicsSpec) else _dataset(workspace)
    try:
        run = None
        if begun:
            while (current := workspace.runs.get(begun.id, summary=False)).active:
                report(current)  # another process is doing it
                time.sleep(0.5)
            with suppress(CannotResume):
                run = workspace.resume(begun.id, on_progress=report)
        if run is None:
            run = workspace.run(wanted.spec, data, on_progress=report)
    except TraitscopeError as error:
        return str(error)
    return "" if run.status == "finished" else run.message


def _begun(workspace: Workspace, wanted: DemoRun) -> Run | None:
    """Find the latest run that has exactly the wanted settings."""
    settings = wanted.spec.model_dump()
    for run in _own_runs(workspace):
        if _can_stand_in(run, wanted) and load_spec(run.kind, run.spec).model_dump() == settings:
            return run
    return None


def _build_example_user(workspace: Workspace) -> None:
    """Build the profile and policies of the user whom the guided tour opens first."""
    profiler = workspace.lab(_dataset(workspace)).profiler(EngineSpec())
    for task in available_tasks(profiler.dataset):
        profiler.cast(example_user(profiler.dataset), "apg", task)
