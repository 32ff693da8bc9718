"""An audit's findings and reviews as tables."""

from collections.abc import Sequence
from datetime import datetime

import pandas as pd

from ...workspace.reviews import Review
from .checks import CHECKS
from .checks.protocol import TraitFlag
from .results import CohortTrait, FlagRate
from .reviews import PAST_TENSE

NOT_CHECKED = "Not checked"


def queue_table(traits: Sequence[CohortTrait]) -> pd.DataFrame:
    """List the traits in the order given, each with its flags and their reasons."""
    rows = []
    for trait in traits:
        if trait.flags:
            labels = ", ".join(CHECKS[check].label for check in trait.checks)
        else:
            labels = NOT_CHECKED if trait.unchecked else ""
        why = " ".join(map(_reason, trait.flags)) or trait.unchecked
        rows.append((trait.user, trait.text, labels, why, trait.influence))
    return pd.DataFrame(rows, columns=["User", "Trait", "Flags", "Why", "Influence"])


def unchecked_table(traits: Sequence[CohortTrait]) -> pd.DataFrame:
    """List traits that could not be checked, each with the reason."""
    return queue_table(traits).drop(columns="Flags")


def _reason(flag: TraitFlag) -> str:
    return f"A model's verdict ({flag.judge}): {flag.reason}" if flag.judge else flag.reason


def rates_table(rates: Sequence[FlagRate]) -> pd.DataFrame:
    """List each check with the number and the share of traits that it flagged."""
    rows = []
    for rate in rates:
        check = CHECKS[rate.metric]
        rows.append((check.label, check.about, rate.flagged, rate.text))
    share = "Share" if any(rate.users < 2 for rate in rates) else "Share (95% interval)"
    table = pd.DataFrame(rows, columns=["Check", "Meaning", "Traits", share])
    by_judge = [rate.by_judge for rate in rates]
    if any(by_judge):
        table.insert(3, "By the judge", by_judge)
    return table


def review_table(reviews: Sequence[Review]) -> pd.DataFrame:
    """List the reviews, latest first."""
    rows = []
    for review in reversed(reviews):
        action = PAST_TENSE[review.action]
        rows.append(
            {
                "When": datetime.fromtimestamp(review.created).isoformat(" ", "minutes"),
                "User": review.user,
                "Review": f"{action} (undone)" if review.undone else action,
                "Trait": review.text,
                "New wording": review.new_text or None,
                "Note": review.note or None,
                "Version": review.after[:8],
            }
        )
    return pd.DataFrame(rows)
