"""The sections of a summary that was made without a workspace."""

from core.charts.sections import Chart, Table, flattened
from core.workspace.results import Results


def printed_sections(spec, summary, views=()):
    """Lay out what the terminal prints and the views of these labels. Make every block."""
    parts = Results(None, spec, summary, {}, ()).sections()
    found = list(flattened(parts, lambda view: view.in_terminal or view.label in views))
    for section in found:
        for block in section.blocks:
            if isinstance(block, Chart | Table):
                block.make()
    return found
