"""All of a concept test's figures and tables, for reports and notebooks."""

from typing import Any

from ...charts.sections import Block, Section
from ...workspace.results import Results
from ..evaluation.report import notes_section, table_section
from .figures import back_test_figure, items_figure, rivals_figure, segments_figure, traits_figure
from .results import ConceptSummary
from .rivals import SHELF
from .tables import for_reading, rival_table, share_table, trait_table, trial_table
from .verdict import LIMIT, appeal, trust

CAPTIONS = {
    "segments": (
        f"Each agent meets the item on a shelf with {SHELF - 1} real items. Lines are 95% "
        "intervals; green and red segments differ from the rest by more than luck."
    ),
    "rivals": (
        "Real items from the quarter of the catalogue that is nearest in year and price, where "
        "given. Four are also of its kind. Each is scored on the shelves that it was on."
    ),
    "traits": (
        "How many places a trait moves the item up a shelf of five, for the users who have it "
        "(in brackets). A liking for something else counts against it. Grey may be luck."
    ),
    "back_test": (
        "A dot is a real item, treated as new, in one segment; 1× is no more appeal than to other "
        "segments. Where agents agree with people, the dots rise to the right."
    ),
}


def sections(results: Results[Any, ConceptSummary]) -> list[Section]:
    summary = results.summary
    if not summary.results:
        return notes_section(summary.notes)
    parts = [Section("The new items", [items_figure(summary)])] if summary.overall[1:] else []
    for number, row in enumerate(summary.overall):
        blocks: list[Block] = [appeal(summary, row), segments_figure(summary, row)]
        if effects := [effect for effect in summary.traits if effect.item == row.item]:
            blocks += [CAPTIONS["traits"], traits_figure(effects)]
        blocks += [CAPTIONS["rivals"], rivals_figure(summary, row)]
        parts.append(Section(row.title, blocks, CAPTIONS["segments"], folded=number >= 3))
    test = summary.back_test
    drawn: list[Block] = [back_test_figure(test), CAPTIONS["back_test"]] if test.cells else []
    parts.append(Section("Can this be trusted?", [trust(test), *drawn], LIMIT))
    parts.append(table_section("Shares by segment", for_reading(share_table(summary)), ""))
    tables = {
        "The rivals": for_reading(rival_table(summary)),
        "The traits that decide it": for_reading(trait_table(summary)),
        "The back-test": trial_table(test),
    }
    parts += [Section(title, [table], folded=True) for title, table in tables.items() if len(table)]
    return parts + notes_section(summary.notes)
