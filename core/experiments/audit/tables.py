"""An audit's summary as tables."""

from collections.abc import Sequence

import pandas as pd

from ...domain import Json
from .results import CHECKS


def queue_table(traits: Sequence[Json]) -> pd.DataFrame:
    """One row for each trait, in the order given."""
    rows = [
        (
            trait["user"],
            trait["text"],
            ", ".join(CHECKS[flag["check"]].label for flag in trait["flags"]),
            " ".join(flag["reason"] for flag in trait["flags"]),
            trait["influence"],
        )
        for trait in traits
    ]
    return pd.DataFrame(rows, columns=["User", "Trait", "Flags", "Why", "Influence"])


def rates_table(results: Sequence[Json]) -> pd.DataFrame:
    rows = [
        (
            CHECKS[row["metric"]].label,
            CHECKS[row["metric"]].about,
            row["flagged"],
            f"{row['mean']:.1%} ({row['low']:.1%} to {row['high']:.1%})",
        )
        for row in results
    ]
    return pd.DataFrame(rows, columns=["Check", "Meaning", "Traits", "Share (95% interval)"])


def notes(summary: Json) -> list[str]:
    """What the audit could not do."""
    needs = {
        "unstable": "profiles that can be rebuilt with other seeds",
        "one-pass": "profiles built in several passes",
        "common": "at least ten profiles",
    }
    said = [
        f"“{CHECKS[c].label}” was not checked: it needs {needs[c]}." for c in summary["skipped"]
    ]
    if invalid := max((row["invalid"] for row in summary["results"]), default=0):
        said.append(f"{invalid:,} invalid replies were left out of the checks.")
    return said
