"""The parts of a report on a run, for each kind of run."""

from ..charts.section import Section
from ..domain import Json
from ..experiments.audit import report as audit
from ..experiments.audit.results import AuditSummary
from ..experiments.evaluation.report import report_sections
from ..experiments.psydybench.report import report_parts

_ROWS_SHOWN = 25


def run_sections(kind: str, summary: Json) -> list[Section]:
    if kind == "audit":
        return audit.sections(AuditSummary.model_validate(summary))
    if kind in ("dynamics", "variability"):
        parts = report_parts(kind, summary)
        return [Section(title, blocks, about, folded) for title, about, blocks, folded in parts]
    sections = []
    for part in report_sections(kind, summary):
        blocks = [block for block in (part.figure, part.table) if block is not None]
        long = part.figure is None and part.table is not None and len(part.table) > _ROWS_SHOWN
        sections.append(Section(part.title, blocks, part.reading, folded=long))
    return sections + _notes(summary.get("notes", []))


def _notes(notes: list[str]) -> list[Section]:
    return [Section("Notes", notes)] if notes else []
