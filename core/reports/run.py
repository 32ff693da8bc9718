"""The parts of a report on a run, for each kind of run."""

from ..charts.section import Section
from ..domain import Json
from ..experiments.audit import report as audit
from ..experiments.audit.results import AuditSummary
from ..experiments.evaluation.report import report_sections
from ..experiments.psydybench import report as dynamics
from ..experiments.psydybench.results import DynamicsSummary
from ..experiments.variability import report as variability
from ..experiments.variability.results import VariabilitySummary

_ROWS_SHOWN = 25


def run_sections(kind: str, summary: Json) -> list[Section]:
    if kind == "audit":
        return audit.sections(AuditSummary.model_validate(summary))
    if kind == "dynamics":
        return dynamics.sections(DynamicsSummary.model_validate(summary))
    if kind == "variability":
        return variability.sections(VariabilitySummary.model_validate(summary))
    sections = []
    for part in report_sections(kind, summary):
        blocks = [block for block in (part.figure, part.table) if block is not None]
        long = part.figure is None and part.table is not None and len(part.table) > _ROWS_SHOWN
        sections.append(Section(part.title, blocks, part.reading, folded=long))
    return sections + _notes(summary.get("notes", []))


def _notes(notes: list[str]) -> list[Section]:
    return [Section("Notes", notes)] if notes else []
