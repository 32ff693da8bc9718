"""The runs that the demo needs, and finding those that a workspace has already."""

from dataclasses import dataclass

from ...datasets import Dataset
from ...domain import EngineSpec
from ...runs.kinds import load_spec
from ...runs.run import Run
from ...runs.spec import RunSpec
from ...tasks import FAIR
from ...workspace.workspace import Workspace
from ..audit.spec import AuditSpec
from ..evaluation.spec import PAPER_METHODS, EvaluationSpec
from ..psydybench.spec import DynamicsSpec
from ..segments.spec import SegmentsSpec
from ..simulation.spec import QUICK_ARMS, SimulationSpec
from ..studies.designs import STUDIES
from ..studies.spec import StudySpec
from ..variability.spec import VariabilitySpec


@dataclass(frozen=True)
class DemoRun:
    """One run that the demo needs, with the `label` that its progress is shown under."""

    label: str
    spec: RunSpec

    def is_for(self, kind: str, study: str = "") -> bool:
        """Whether it is of this kind and, if that is a study, of this name."""
        return (self.spec.kind, getattr(self.spec, "study", "")) == (kind, study)


def demo_runs(users: int = 30) -> list[DemoRun]:
    """List the runs that the demo needs: for the guided route's stops, and then for other pages.

    A smaller cohort is the start of a larger one, so later runs reuse earlier profiles.
    """
    few = min(users, 12)
    studies = [
        DemoRun(
            f"Testing for bias: {name}",
            StudySpec(study=name, users=few if name == "history" else users, runs=2),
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
        DemoRun("Grouping users into segments", SegmentsSpec(users=5 * users, runs=3, picks=3)),
        DemoRun("Scoring the methods", scoring),
        *studies,
        DemoRun("Letting agents browse four recommenders", browsing),
        DemoRun("Following personas from day to day", DynamicsSpec(cultures=True)),
        DemoRun("Comparing agents' variation with users'", VariabilitySpec(users=users)),
        DemoRun("Auditing the profiles", AuditSpec(users=users)),
    ]


def missing_runs(workspace: Workspace, dataset: Dataset, wanted: list[DemoRun]) -> list[DemoRun]:
    """List those of the wanted runs for which the workspace has no finished equivalent."""
    finished = [run for run in _own_runs(workspace, dataset) if run.status == "finished"]
    return [one for one in wanted if not any(_can_stand_in(run, one) for run in finished)]


def begun(workspace: Workspace, dataset: Dataset, wanted: DemoRun) -> Run | None:
    """Find the latest run that has exactly the wanted settings."""
    settings = wanted.spec.model_dump()
    for run in _own_runs(workspace, dataset):
        if _can_stand_in(run, wanted) and load_spec(run.kind, run.spec).model_dump() == settings:
            return run
    return None


def _own_runs(workspace: Workspace, dataset: Dataset) -> list[Run]:
    """List the runs made here, on the demo's dataset or on none."""
    datasets = ("", dataset.fingerprint)
    return [run for run in workspace.runs.list() if run.dataset in datasets and not run.imported]


def _can_stand_in(run: Run, wanted: DemoRun) -> bool:
    """Say whether a run would do in place of the wanted one.

    It must include the fair test and be no smaller, so that no quick trial is shown to visitors.
    """
    if not wanted.is_for(run.kind, run.spec.get("study", "")):
        return False
    fair = run.spec.get("negatives", FAIR) == FAIR
    both = run.kind == "evaluate" and run.spec["fair_test"]
    users = getattr(wanted.spec, "users", None)
    enough = not isinstance(users, int) or run.spec["users"] >= users
    return enough and (fair or both) and EngineSpec() in run.settings.agent_engines
