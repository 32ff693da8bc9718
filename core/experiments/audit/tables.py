"""An audit's summary as tables."""

from collections.abc import Sequence

import pandas as pd

from .checks import CHECKS
from .results import CohortTrait, FlagRate


def queue_table(traits: Sequence[CohortTrait]) -> pd.DataFrame:
    """One row for each trait, in the order given."""
    rows = [
        (
            trait.user,
            trait.text,
            ", ".join(CHECKS[flag.check].label for flag in trait.flags),
            " ".join(flag.reason for flag in trait.flags),
            trait.influence,
        )
        for trait in traits
    ]
    return pd.DataFrame(rows, columns=["User", "Trait", "Flags", "Why", "Influence"])


def rates_table(results: Sequence[FlagRate]) -> pd.DataFrame:
    rows = [
        (
            CHECKS[row.metric].label,
            CHECKS[row.metric].about,
            row.flagged,
            f"{row.mean:.1%} ({row.low:.1%} to {row.high:.1%})",
        )
        for row in results
    ]
    return pd.DataFrame(rows, columns=["Check", "Meaning", "Traits", "Share (95% interval)"])
