"""The parts of a report on a run, for each kind of run."""

from ..charts.section import Section
from ..domain import Json
from ..experiments.audit import figures as audit
from ..experiments.audit import tables
from ..experiments.evaluation.report import report_sections
from ..experiments.psydybench.report import report_parts

_ROWS_SHOWN = 25


def run_sections(kind: str, summary: Json) -> list[Section]:
    if kind == "audit":
        return _audit(summary)
    if kind in ("dynamics", "variability"):
        parts = report_parts(kind, summary)
        return [Section(title, blocks, about, folded) for title, about, blocks, folded in parts]
    sections = []
    for part in report_sections(kind, summary):
        blocks = [block for block in (part.figure, part.table) if block is not None]
        long = part.figure is None and part.table is not None and len(part.table) > _ROWS_SHOWN
        sections.append(Section(part.title, blocks, part.reading, folded=long))
    return sections + _notes(summary.get("notes", []))


def _audit(summary: Json) -> list[Section]:
    results, themes = summary["results"], summary["themes"]
    if not results:
        return []
    queue = tables.queue_table([trait for trait in summary["traits"] if trait["flags"]])
    sections = [
        Section(
            "What was flagged",
            [audit.flag_rates(results), tables.rates_table(results)],
            "Lines are 95% intervals over users. The embedded engine reads the traits for the "
            "checks, whoever wrote them.",
        ),
        Section(
            "The worst first", [queue[:_ROWS_SHOWN] if len(queue) else "No trait was flagged."]
        ),
    ]
    if len(queue) > _ROWS_SHOWN:
        rest = queue[_ROWS_SHOWN:]
        sections.append(Section(f"The other {len(rest):,} flagged traits", [rest], folded=True))
    return [
        *sections,
        Section("Commonest traits", [audit.commonest(themes, len(summary["users"]))]),
        Section("Most influential traits", [audit.most_influential(themes)]),
        *_notes(tables.notes(summary)),
    ]


def _notes(notes: list[str]) -> list[Section]:
    return [Section("Notes", notes)] if notes else []
