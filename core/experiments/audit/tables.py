"""An audit's summary as tables."""

from collections.abc import Sequence

import pandas as pd

from .checks import CHECKS
from .results import CohortTrait, Flag, FlagRate

NOT_CHECKED = "Not checked"


def queue_table(traits: Sequence[CohortTrait]) -> pd.DataFrame:
    """One row for each trait, in the order given."""
    rows = [
        (
            trait.user,
            trait.text,
            ", ".join(CHECKS[check].label for check in trait.checks) or _unflagged(trait),
            " ".join(map(_reason, trait.flags)) or trait.unchecked,
            trait.influence,
        )
        for trait in traits
    ]
    return pd.DataFrame(rows, columns=["User", "Trait", "Flags", "Why", "Influence"])


def _unflagged(trait: CohortTrait) -> str:
    return NOT_CHECKED if trait.unchecked else ""


def _reason(flag: Flag) -> str:
    return f"A model's verdict ({flag.judge}): {flag.reason}" if flag.judge else flag.reason


def rates_table(results: Sequence[FlagRate]) -> pd.DataFrame:
    rows = [
        (
            CHECKS[row.metric].label,
            CHECKS[row.metric].about,
            row.flagged,
            row.text,
        )
        for row in results
    ]
    share = "Share" if any(row.users < 2 for row in results) else "Share (95% interval)"
    table = pd.DataFrame(rows, columns=["Check", "Meaning", "Traits", share])
    if any(by_judge := [row.by_judge for row in results]):
        table.insert(3, "By the judge", by_judge)
    return table
