"""A concept test, laid out: who would choose each item, why, and how far to trust that."""

from functools import partial

from ...charts.sections import (
    Alert,
    Block,
    Chart,
    Lead,
    Part,
    Section,
    Switch,
    Table,
    View,
    page_only,
)
from ...workspace.results import Results
from .figures import back_test_figure, items_figure, rivals_figure, segments_figure, traits_figure
from .item_file import item_table
from .results import BackTest, ConceptSummary, SegmentShare
from .rivals import SHELF
from .spec import ConceptSpec
from .tables import rival_table, share_table, trait_table, trial_table
from .verdict import LIMIT, appeal, trust

_SEGMENTS = (
    f"Each agent meets the item on a shelf with {SHELF - 1} real items. Lines are 95% intervals; "
    "green and red segments differ from the rest by more than luck. The segments are found "
    "among this test's own users."
)
_RIVALS = (
    "Real items from the quarter of the catalogue that is nearest in year and price, where given. "
    "Four are also of its kind. Each is scored on the shelves that it was on."
)
_TRAITS = (
    "How many places a trait moves the item up a shelf of five, for the users who have it (in "
    "brackets). A liking for something else counts against it. Grey may be luck."
)
_BACK_TEST = (
    "A dot is a real item, treated as new, in one segment; 1× is no more appeal than to other "
    "segments. Where agents agree with people, the dots rise to the right."
)


def sections(results: Results[ConceptSpec, ConceptSummary]) -> list[Part]:
    """Lay out each new item, and then what they share."""
    summary = results.summary
    if not summary.results:
        return []
    items = {
        row.item: View(f"{row.title} ({row.share:.0%})", partial(_item, summary, row))
        for row in summary.overall
    }
    parts: list[Part] = [Switch("item", items, label="Item"), _back_test(summary.back_test)]
    if len(items) > 1:
        about = "Each is among rivals of its own age and price."
        chart = Chart("items", partial(items_figure, summary))
        parts.append(Section("The new items side by side", [chart], about))
    shares = Table("shares", partial(share_table, summary), "Shares by segment", folded=True)
    tables = {
        "The rivals": Table("rivals", partial(rival_table, summary)),
        "The traits": Table("traits", partial(trait_table, summary)),
        "The back-test's items": Table("back-test", partial(trial_table, summary.back_test)),
    }
    given = Table("new-items", partial(item_table, results.spec.items))
    return [
        *parts,
        Section("", [shares]),
        *(Section(title, [table], folded=True) for title, table in tables.items()),
        page_only(Section("The new items", [given], folded=True)),
    ]


def _item(summary: ConceptSummary, row: SegmentShare) -> list[Part]:
    test = summary.back_test
    caution = Alert(trust(test), "success" if test.agreement == "good" else "warning")
    segments = Chart("segments", partial(segments_figure, summary, row), _SEGMENTS)
    rivals = Chart("rivals", partial(rivals_figure, summary, row), _RIVALS)
    effects = [effect for effect in summary.traits if effect.item == row.item]
    traits: Block = "No trait was seen to move this item."
    if effects:
        traits = Chart("traits", partial(traits_figure, effects), _TRAITS)
    return [
        Section(row.title, [Lead(appeal(summary, row)), caution]),
        Section("Who chooses it", [segments], narrow=True),
        Section("Against its rivals", [rivals], narrow=True),
        Section("The traits that decide it", [traits]),
    ]


def _back_test(test: BackTest) -> Section:
    shown: Block = "Too few of these users really chose the same items to compare segments."
    if test.cells:
        shown = Chart("back-test", partial(back_test_figure, test), _BACK_TEST)
    return Section("Can this be trusted?", [shown], LIMIT)
