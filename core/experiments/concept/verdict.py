"""A concept test in plain words."""

from ...domain.wording import listed
from .back_test import FEWEST_CHOICES, FEWEST_ITEMS, USEFUL_RATIO
from .results import BackTest, ConceptSummary, SegmentShare, Share

LIMIT = (
    "The back-test checks who an item appeals to, not how much: a share is of simulated choices "
    "on a small shelf, and is no forecast of sales."
)
_NEXT = "Try more users, or test the item on real people."


def verdict(summary: ConceptSummary) -> str:
    """Say how the most chosen item did, and how far to trust that."""
    if not summary.results:
        return "There are no results: no agent gave a usable answer."
    best, *others = summary.overall
    among = ""
    if others:
        among = f"Of {len(others) + 1} new items, “{best.title}” has the highest share. "
    whom = f" {summary.cohort.sentence}" if summary.cohort else ""
    return f"{among}{appeal(summary, best)} {trust(summary.back_test)}{whom}"


def appeal(summary: ConceptSummary, overall: SegmentShare) -> str:
    """Say how often agents choose an item, and which segments stand out."""
    even = summary.even
    against = "about"
    if overall.high - overall.low > even:
        against = "which is from too few users to compare with"
    if overall.low > even:
        against = "more than"
    elif overall.high < even:
        against = "less than"
    said = (
        f"Agents choose “{overall.title}” {overall.share:.0%} of the time ({_interval(overall)}), "
        f"{against} the {even:.0%} of an average rival."
    )
    rows = summary.by_segment(overall.item)
    if keen := [row for row in rows if row.differs and row.share > overall.share]:
        return f"{said} It appeals most to {listed(map(_named, keen[:2]))}."
    if cool := [row for row in rows if row.differs]:
        return f"{said} It appeals least to {_named(cool[-1])}."
    return f"{said} No segment stands out by more than luck." if rows else said


def trust(test: BackTest) -> str:
    """Say what the back-test found, and whether the results can be relied on."""
    if test.ratio is None or test.low is None or test.high is None:
        return (
            f"Do not rely on this: the back-test had too little to go on ({test.choices:,} real "
            f"choices of {test.items} items). It takes at least {FEWEST_CHOICES} choices of "
            f"{FEWEST_ITEMS} items, and segments whose agents differ: try more users."
        )
    found = (
        f"in a back-test of {test.items} real items, the segments whose agents favoured an item "
        f"really chose it {test.ratio:.1f} times as often as the others (95% interval "
        f"{test.low:.1f} to {test.high:.1f})"
    )
    if test.agreement == "good":
        return f"This is a fair guide to who wants it: {found}."
    if test.low > 1:
        return (
            f"Do not rely on this: {found}, which is too little (it takes {USEFUL_RATIO}). {_NEXT}"
        )
    return f"Do not rely on this: {found}, which may be no better than guessing. {_NEXT}"


def _interval(row: Share) -> str:
    return f"95% interval {row.low:.0%} to {row.high:.0%}"


def _named(row: SegmentShare) -> str:
    return f"“{row.segment}” ({row.share:.0%}; {_interval(row)})"
