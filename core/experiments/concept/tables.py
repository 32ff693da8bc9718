"""A concept test's tables."""

import pandas as pd

from ...domain.wording import with_interval
from .results import BackTest, ConceptSummary, Share

_SHARE = "Share (95% interval)"


def share_table(summary: ConceptSummary) -> pd.DataFrame:
    """List the share of agents that choose each new item, overall and in each segment."""
    return pd.DataFrame(
        {
            "Item": row.title,
            "Segment": row.segment,
            _SHARE: _share_text(row),
            "Users": row.users,
            "Stands out": "yes" if row.differs else "",
        }
        for overall in summary.overall
        for row in (overall, *summary.by_segment(overall.item))
    )


def rival_table(summary: ConceptSummary) -> pd.DataFrame:
    """List the share of agents that choose each real item that stood beside a new one."""
    return pd.DataFrame(
        {"New item": row.beside, "Rival": row.title, _SHARE: _share_text(row), "Users": row.users}
        for row in summary.rivals
    )


def trait_table(summary: ConceptSummary) -> pd.DataFrame:
    """List how far each trait moves each new item up its shelf."""
    return pd.DataFrame(
        {
            "New item": row.item,
            "Trait": row.taste,
            "Places up (95% interval)": with_interval(row.places, row.low, row.high, "+.1f"),
            "Users": row.users,
        }
        for row in summary.traits
    )


def trial_table(test: BackTest) -> pd.DataFrame:
    """List the simulated and the real appeal of each back-tested item in each segment."""
    return pd.DataFrame(
        {
            "Real item": cell.title,
            "Segment": cell.segment,
            "Users": cell.users,
            "Agents' share": cell.share,
            "Really chose it": cell.choosers,
            "Simulated appeal": cell.simulated,
            "Real appeal": cell.real,
        }
        for cell in test.cells
    ).round(3)


def _share_text(row: Share) -> str:
    return with_interval(row.share, row.low, row.high, ".0%")
