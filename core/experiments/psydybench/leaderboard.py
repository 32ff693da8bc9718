"""The leaderboard: the raters of several runs, ranked by their corrected variance error."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from ...stats.bootstrap import Bootstrapped
from .results import Scorecard, TextCounts
from .tables import error_text, score_text


@dataclass(frozen=True)
class LeaderboardEntry:
    """One rater of the run `source`. `changes` lists that run's non-default settings."""

    card: Scorecard
    source: str
    changes: Sequence[str]
    texts: TextCounts | None

    @property
    def error(self) -> Bootstrapped:
        """The corrected variance error, by which entries are ranked."""
        return self.card.score("variance_error_corrected")

    @property
    def label(self) -> str:
        """The rater's name, with its run and settings unless it is a reference."""
        run = [] if self.card.is_reference else [*self.changes, self.source]
        return " · ".join([self.card.label, *run])


def ranked(entries: Iterable[LeaderboardEntry]) -> list[LeaderboardEntry]:
    """Sort entries with the nearest to people first, and those without an error last."""
    return sorted(entries, key=lambda entry: (entry.error.mean is None, entry.error.mean))


def leaderboard_table(ranking: Sequence[LeaderboardEntry]) -> pd.DataFrame:
    """Tabulate ranked entries, with the run, texts and settings behind each."""
    rows = []
    for entry in ranking:
        card = entry.card
        texts = entry.texts
        own = not card.is_reference
        rows.append(
            {
                "Rater": card.label,
                "Run": entry.source if own else None,
                "Variance error": error_text(card, "variance_error_corrected", 3),
                "By published estimator": error_text(card, "variance_error_published", 3),
                "Size": f"{card.personas:,} × {card.days}",
                "Texts": f"{texts.id} ({texts.writer})" if texts and own else None,
                "Settings": ", ".join(entry.changes) if own else None,
                "Unusable": card.invalid,
            }
        )
    return pd.DataFrame(rows)


def leaderboard_verdict(ranking: Sequence[LeaderboardEntry], unstored: dict[str, str]) -> str:
    """Say which of the user's raters varies most like people.

    `unstored` maps each source that is not a stored run, such as an upload, to its description.
    """
    own = [e for e in ranking if not e.card.is_reference and e.error.mean is not None]
    if not own:
        return "None of your raters has a variance error yet: it takes ratings that vary over days."
    best = own[0]
    source = unstored.get(best.source, f"run {best.source}")
    who = f"{best.card.label} in {source}"
    error = f"a variance error of {score_text(best.error)}"
    if len(own) == 1:
        return (
            f"There is only one rater so far, {who}, so start a run to compare. It has {error}, "
            "where 0 is varying just as real people do."
        )
    sentence = f"Of your {len(own):,} raters, {who} varies most like real people."
    high = best.error.high
    low = own[1].error.low
    if high is not None and low is not None and low <= high:
        sentence += " The runner-up is too close to rule out."
    return f"{sentence} It has {error}, where 0 is a perfect match."
