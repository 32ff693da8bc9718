"""The parts of a report on a run, for each kind of run."""

from ..charts.section import Section
from ..domain import Json
from ..experiments.audit import report as audit
from ..experiments.audit.results import AuditSummary
from ..experiments.evaluation import report as evaluation
from ..experiments.evaluation.results import EvaluationSummary
from ..experiments.psydybench import report as dynamics
from ..experiments.psydybench.results import DynamicsSummary
from ..experiments.studies import report as studies
from ..experiments.studies.results import StudySummary
from ..experiments.variability import report as variability
from ..experiments.variability.results import VariabilitySummary


def run_sections(kind: str, summary: Json) -> list[Section]:
    if kind == "audit":
        return audit.sections(AuditSummary.model_validate(summary))
    if kind == "dynamics":
        return dynamics.sections(DynamicsSummary.model_validate(summary))
    if kind == "variability":
        return variability.sections(VariabilitySummary.model_validate(summary))
    if kind == "study":
        return studies.sections(StudySummary.model_validate(summary))
    return evaluation.sections(EvaluationSummary.model_validate(summary))
