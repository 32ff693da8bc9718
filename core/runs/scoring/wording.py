"""Methods, metrics and tests in words that can be read aloud."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...domain import method_name
from ...domain.wording import with_interval
from ...recommenders.references import REFERENCE_ENGINE
from .results import Entrant, Gap, Score

UNAVAILABLE = "unavailable"
ONE_USER = "only one user could take part, and one person says nothing about the others"

_OTHER_CANDIDATES = {
    "uniform": "random items",
    "popular": "popular items",
    "niche": "little-known items",
    "matched": "equally popular items",
    "contemporary": "what others chose at the time",
}
_TESTS = {"contemporary": "Fair test", "uniform": "Paper's test"}


@dataclass(frozen=True, slots=True)
class MetricWords:
    """How sentences speak of a metric.

    `claim` and `again` are templates around a score, for its first mention and for later ones.
    """

    title: str
    claim: str
    again: str = "scores {}"
    percent: bool = False
    digits: int = 2

    def number(self, value: float) -> str:
        """Write a score as sentences give it."""
        return f"{value:.0%}" if self.percent else f"{value:.{self.digits}f}"


_RANKING = "scores {} out of 1 for ranking people's real next choice high"
_SPREAD = "spreads its ratings within {} of how people do, where 0 is exactly alike"
_METRICS = {
    "overlap": MetricWords(
        "Real choices found", "finds {} of what people really chose next", "finds {}", True
    ),
    "hr@3": MetricWords(
        "Real choice in top three",
        "ranks people's real next choice in its top three {} of the time",
        "manages {}",
        True,
    ),
    "ndcg": MetricWords("Ranking score", _RANKING),
    "rmse": MetricWords("Rating error", "typically misses a rating by {}", "misses by {}"),
    "personal correlation": MetricWords("Personal correlation", "has a personal correlation of {}"),
    "jsd": MetricWords("Mismatch of rating spread", _SPREAD, digits=3),
    "js_distance": MetricWords("Distance between rating spreads", _SPREAD),
}


def metric_words(metric: str) -> MetricWords:
    """Look up the words for a metric. An unknown one is called by its id."""
    known = _METRICS.get(metric) or _METRICS.get(metric.partition("@")[0])
    return known or MetricWords(metric, f"scores {{}} on {metric}")


def metric_name(metric: str, between: str = ", ") -> str:
    """Name a metric in words, with its size: "Real choices found, picking 3 of 10"."""
    title = metric_words(metric).title
    kind, _, size = metric.partition("@")
    if kind == "overlap":
        return f"{title}{between}picking {size.replace(':', ' of ')}"
    return f"{title}{between}top {size}" if kind == "ndcg" else title


def is_metric(name: str) -> bool:
    """Whether a name is the id of one of the metrics."""
    return name in _METRICS or name.partition("@")[0] in _METRICS


def claim(row: Score) -> str:
    """Say what a score means, such as "finds 43% of what people really chose next (...)"."""
    words = metric_words(row.metric)
    said = words.claim.format(words.number(row.mean))
    return with_interval(said, row.low, row.high, words.number, "sentence")


def claim_again(metric: str, value: float) -> str:
    """Give a second score on the same metric in short, such as "finds 30%"."""
    words = metric_words(metric)
    return words.again.format(words.number(value))


def gap_text(test: Gap, metric: str = "") -> str:
    """Write a gap and its interval, with enough digits to show that it is not zero."""
    values = (test.gap, test.low, test.high)
    percent = metric_words(metric).percent
    digits = (0 if percent else 2) + (min(map(abs, values)) < 0.005)
    gap, low, high = (
        f"{round(value * (100 if percent else 1), digits) + 0.0:.{digits}f}".replace("-", "−")
        for value in values
    )
    unit = ""
    if percent:
        unit = " point" if gap == "1" else " points"
    if test.low == test.high:
        return f"{gap}{unit} (the same for every user)"
    return f"{gap}{unit} (95% interval {low} to {high})"


def other_candidates(negatives: str, dated: bool = True) -> str:
    """Say what a sampler hides the real items among."""
    if negatives == "contemporary" and not dated:
        return "what others chose at any time"
    return _OTHER_CANDIDATES.get(negatives, f"{negatives} items")


def name_of_test(negatives: str) -> str:
    """Name the test that a sampler makes, such as "Fair test"."""
    return _TESTS.get(negatives, f"{negatives.capitalize()} test")


def several_engines(rows: Iterable[Entrant]) -> bool:
    """Whether a method's name alone would be ambiguous."""
    agents = (row for row in rows if row.method != "position-biased")
    return len({row.engine for row in agents} - {REFERENCE_ENGINE}) > 1


def entrant_name(entrant: Entrant, several: bool) -> str:
    """Name a method in a sentence. Quotes keep "No profile" from reading as "no method"."""
    name = method_name(entrant.method)
    name = f"“{name}”" if " " in name else name
    return f"{name} on {entrant.engine}" if several and entrant.engine != REFERENCE_ENGINE else name
