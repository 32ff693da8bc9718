"""Filling a workspace with enough real results for every page. All of it is free."""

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
from ..workspace.problems import explain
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
class Piece:
    """One run that the demo needs. `weight` is roughly its share of the time."""

    label: str
    spec: RunSpec
    weight: float


@dataclass(frozen=True)
class Progress:
    """`done` lists the labels of the pieces that have ended, and `failed` why some went wrong."""

    share: float = 0.0
    doing: str = ""
    done: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    over: bool = False


def pieces(users: int = 30) -> list[Piece]:
    """A smaller cohort is the start of a larger one, so later runs reuse earlier profiles."""
    few = min(users, 12)
    studies = [
        Piece(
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
        Piece("Building profiles and scoring the methods", scoring, 10),
        Piece("Grouping users into segments", SegmentsSpec(users=5 * users, runs=3), 10),
        *studies,
        Piece("Letting agents browse four recommenders", browsing, 3),
        Piece("Auditing the profiles", AuditSpec(users=users), 3),
        Piece("Comparing agents' variation with users'", VariabilitySpec(users=users), 2),
        Piece("Following personas from day to day", DynamicsSpec(cultures=True), 2),
    ]


def missing(workspace: Workspace, users: int = 30) -> list[Piece]:
    """The pieces for which the workspace has no finished run like them."""
    finished = [run for run in _own_runs(workspace) if run.status == "finished"]
    return [piece for piece in pieces(users) if not any(_like(r, piece) for r in finished)]


def prepare(
    workspace: Workspace, on_progress: Callable[[Progress], None] | None = None, users: int = 30
) -> Progress:
    """Do the missing runs, continuing any that were cut off. One failure does not stop the rest."""
    state = Progress()

    def step(weight: float, part: float) -> None:
        if on_progress:
            on_progress(replace(state, share=state.share + weight * part))

    with FileLock(workspace.home / "demo.lock"):
        todo = missing(workspace, users)
        for piece in todo:
            weight = piece.weight / sum(other.weight for other in todo)
            state = replace(state, doing=piece.label)
            step(weight, 0)
            problem = _do(workspace, piece, partial(step, weight))
            failed = (*state.failed, f"{piece.label}: {problem}") if problem else state.failed
            state = Progress(state.share + weight, "", (*state.done, piece.label), failed)
        _meet_example(workspace)
    return replace(state, share=1.0, over=True)


class Preparation:
    """`prepare` on a thread of its own, for a server whose pages watch `progress`."""

    def __init__(self, workspace: Workspace) -> None:
        self.labels = [piece.label for piece in missing(workspace)]
        self.progress = Progress(over=not self.labels)
        if self.labels:
            threading.Thread(target=self._work, args=(workspace,), daemon=True).start()

    def _work(self, workspace: Workspace) -> None:
        try:
            self.progress = prepare(workspace, lambda now: setattr(self, "progress", now))
        except Exception as error:
            _log.exception("Preparing the demo failed")
            self.progress = Progress(failed=(explain(error) or repr(error),), over=True)


def _dataset(workspace: Workspace) -> Dataset:
    return workspace.datasets.open(workspace.datasets.names()[0])


def _own_runs(workspace: Workspace) -> list[Run]:
    wanted = ("", _dataset(workspace).fingerprint)
    return [run for run in workspace.runs.list() if run.dataset in wanted and not run.imported]


def _like(run: Run, piece: Piece) -> bool:
    """Whether the run can stand in for the piece. One without the fair test cannot."""
    study = getattr(piece.spec, "study", None)
    same = (run.kind, run.spec.get("study")) == (piece.spec.kind, study)
    fair = run.spec.get("negatives", FAIR) == FAIR
    both = run.kind == "evaluate" and run.spec["fair_test"]
    return same and (fair or both) and EngineSpec() in run.settings.agent_engines


def _do(workspace: Workspace, piece: Piece, step: Callable[[float], None]) -> str:
    """Why the piece's run did not finish, or nothing."""
    spec = piece.spec.model_dump()
    alike = (run for run in _own_runs(workspace) if _like(run, piece))
    begun = next((r for r in alike if load_spec(r.kind, r.spec).model_dump() == spec), None)
    data = None if isinstance(piece.spec, DynamicsSpec) else _dataset(workspace)
    try:
        while begun and (begun := workspace.runs.get(begun.id, summary=False)).active:
            step(begun.progress)
            time.sleep(0.5)
        run = None
        if begun:
            with suppress(CannotResume):
                run = workspace.resume(begun.id, on_progress=lambda now: step(now.progress))
        run = run or workspace.run(piece.spec, data, on_progress=lambda now: step(now.progress))
    except TraitscopeError as error:
        return str(error)
    return "" if run.status == "finished" else run.message


def _meet_example(workspace: Workspace) -> None:
    """Build what the guided route opens first."""
    profiler = workspace.context(_dataset(workspace)).profiler(EngineSpec())
    for task in available_tasks(profiler.dataset):
        profiler.agent(example_user(profiler.dataset), "apg", task)
