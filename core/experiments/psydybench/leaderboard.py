"""Raters of several runs, in order of their corrected variance error."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from ...stats.bootstrap import Bootstrapped
from .results import Scorecard, TextCounts
from .tables import error_text, score_text


@dataclass(frozen=True)
class Entrant:
    """A rater in the run `source`. `changes` are that run's departures from the defaults."""

    card: Scorecard
    source: str
    changes: Sequence[str]
    texts: TextCounts | None

    @property
    def error(self) -> Bootstrapped:
        return self.card.score("variance_error_corrected")

    @property
    def label(self) -> str:
        run = [] if self.card.is_reference else [*self.changes, self.source]
        return " · ".join([self.card.label, *run])


def ranked(entrants: Iterable[Entrant]) -> list[Entrant]:
    """The nearest to people first, and those without an error last."""
    return sorted(entrants, key=lambda entrant: (entrant.error.mean is None, entrant.error.mean))


def leaderboard_table(ranking: Sequence[Entrant]) -> pd.DataFrame:
    rows = []
    for entrant in ranking:
        card, texts, own = entrant.card, entrant.texts, not entrant.card.is_reference
        rows.append(
            {
                "Rater": card.label,
                "Run": entrant.source if own else None,
                "Variance error": error_text(card, "variance_error_corrected", 3),
                "By published estimator": error_text(card, "variance_error_published", 3),
                "Size": f"{card.personas:,} × {card.days}",
                "Texts": f"{texts.id} ({texts.writer})" if texts and own else None,
                "Settings": ", ".join(entrant.changes) if own else None,
                "Unusable": card.invalid,
            }
        )
    return pd.DataFrame(rows)


def leaderboard_verdict(ranking: Sequence[Entrant], unstored: dict[str, str]) -> str:
    """`unstored` has the words for each source that is no stored run."""
    own = [e for e in ranking if not e.card.is_reference and e.error.mean is not None]
    if not own:
        return "None of your raters has a variance error yet: it takes ratings that vary over days."
    best = own[0]
    who = f"{best.card.label} in {unstored.get(best.source, f'run {best.source}')}"
    error = f"a variance error of {score_text(best.error)}"
    if len(own) == 1:
        return (
            f"There is only one rater so far, {who}, so start a run to compare. It has {error}, "
            "where 0 is varying just as real people do."
        )
    sentence = f"Of your {len(own):,} raters, {who} varies most like real people."
    high, low = best.error.high, own[1].error.low
    if high is not None and low is not None and low <= high:
        sentence += " The runner-up is too close to rule out."
    return f"{sentence} It has {error}, where 0 is a perfect match."
