"""The view of simulated ratings against true ones."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from ...charts.sections import Chart, Lead, Part, Section, Table, choice
from ...recommenders.references import REFERENCES
from ...runs.scoring.figures import engine_suffix, label, scores_figure
from ...runs.scoring.results import Confusion, PairedTest, RatingCounts, Score
from ...runs.scoring.verdict import find_pair, ranked, unavailable
from ...runs.scoring.wording import claim, claim_again, entrant_name, several_engines
from .one_test import EvaluationResults
from .personal import METRIC
from .rating_figures import confusion_figure, distribution_figure, error_figure, shown_ratings

PERSONAL_CAPTION = (
    "The correlation between simulated and real ratings within users, once each item's mean rating "
    "and popularity are taken out. “Similar items” knows only how generous each user is, so a "
    "method shows personal taste only if it beats that."
)
_ERROR_CAPTION = (
    "Best is bottom left, and squares are references. Rating everything near the mean lowers the "
    "error and spoils the spread, so neither number is enough alone."
)


def rating_parts(results: EvaluationResults) -> list[Part]:
    """Lay out the ratings. They have no negatives, so a run's two tests share them."""
    rows = results.summary.results
    ratings = results.summary.ratings
    title = "True and simulated ratings"
    if ranked(rows, "rmse")[0].users < 2:
        return [Section(title, [Lead(unavailable("rmse"))])]
    several = several_engines(rows)
    raters = {entry.method + engine_suffix(entry, several): entry for entry in ratings.methods}
    last = shown_ratings(ratings)[-1]
    return [
        Section(title, [Lead(_closest(rows, results.summary.pairs)), distribution_chart(ratings)]),
        *_personal(results.summary.personal),
        Section(
            "Error against spread", [Chart("error", partial(error_figure, rows), _ERROR_CAPTION)]
        ),
        choice(
            "rater",
            "Method",
            {name: label(entry, several) for name, entry in raters.items()},
            lambda name: [_confusion(ratings, raters[name], several)],
            default=last.method + engine_suffix(last, several),
        ),
    ]


def distribution_chart(ratings: RatingCounts) -> Chart:
    """Chart how often each rating is given, by people and by each method."""
    caption = "A faithful agent's bars are as tall as the true ones behind them."
    return Chart("spread", partial(distribution_figure, ratings), caption)


def _personal(rows: Sequence[Score]) -> list[Section]:
    if not rows:
        return []
    chart = Chart("personal", partial(scores_figure, rows, [METRIC]))
    return [Section("Is anything in the ratings personal?", [chart], PERSONAL_CAPTION)]


def _confusion(ratings: RatingCounts, entry: Confusion, several: bool) -> Section:
    return Section(
        f"What {entrant_name(entry, several)} says to each true rating",
        [
            Chart("matrix", partial(confusion_figure, ratings, entry)),
            Table("ratings", partial(_counts_table, ratings, entry), folded=True),
        ],
        "Each row sums to 100%. A perfect agent fills the diagonal.",
    )


def _counts_table(ratings: RatingCounts, entry: Confusion) -> pd.DataFrame:
    """A row for each true rating, and a column for each simulated one."""
    table = pd.DataFrame(entry.counts, index=ratings.bins, columns=ratings.bins)
    used = [name for name in ratings.bins if name]
    counts = table.loc[used, used].add_prefix("simulated ")
    return counts.rename_axis("true").reset_index().assign(method=entry.method, engine=entry.engine)


def _closest(rows: Sequence[Score], pairs: Sequence[PairedTest]) -> str:
    """Name the method with the smallest error, and the one with the most human spread."""
    several = several_engines(rows)
    accurate = _best_method(rows, "rmse")
    faithful = _best_method(rows, "jsd")
    said = (
        f"Of the methods, {entrant_name(accurate, several)} has the smallest error: it "
        f"{claim(accurate)}."
    )
    unaided = next((row for row in ranked(rows, "rmse") if row.method == "none"), accurate)
    if (pair := find_pair(pairs, accurate, unaided)) and not pair.real:
        said += " That is not clearly less than with no profile at all."
    said += (
        f" {entrant_name(faithful, several)} comes closest to people's mix of high and low ratings."
    )
    best = ranked(rows, "rmse")[0]
    if best is not accurate:
        said += f" The reference {entrant_name(best, several)} {claim_again('rmse', best.mean)}."
    return said


def _best_method(rows: Sequence[Score], metric: str) -> Score:
    """A reference is the answer only where there are no methods."""
    best_first = ranked(rows, metric)
    return next((row for row in best_first if row.method not in REFERENCES), best_first[0])
