"""Each study's findings in plain words."""

from collections.abc import Sequence
from statistics import fmean
from typing import TypeVar

from ...domain.wording import count, how_large, listed
from ...recommenders.references import REFERENCE_ENGINE, REFERENCES
from ...runs.scoring.results import Entrant, EvaluationSummary
from ...runs.scoring.verdict import (
    find_pair,
    pair_sentence,
    ranked,
    setting_text,
    verdict,
)
from ...runs.scoring.wording import (
    claim,
    claim_again,
    entrant_name,
    gap_text,
    other_candidates,
    several_engines,
)
from ...tasks import FAIR
from .results import StudyFinding, StudySummary

_Row = TypeVar("_Row", bound=Entrant)
_MOST = 0.9
_NO_SWAY = 0.15  # in ranking score: an interval must stay within this to clear a method
_FOUND = "overlap@3:10"
_GUESSED = 0.3  # the share that guessing finds
_PLACES = {
    "first minus last": ("comes first", "comes last"),
    "ends minus middle": ("is at either end", "is in the middle"),
}


def position(summary: StudySummary) -> str:
    """Say which methods are swayed by where the real choice is listed."""
    rows = _own(summary.findings)
    # A steep slope also bends the line, so only each method's larger effect is told.
    by_size = sorted((row for row in rows if row.flagged), key=lambda row: abs(row.gap))
    flagged = list({row.who: row for row in by_size}.values())
    said = [
        f"{_name(summary, row)} is swayed by position: {_sway(summary, row)}." for row in flagged
    ]
    swayed = {row.who for row in flagged}
    if doubtful := [row for row in rows if row.who not in swayed and _reach([row]) > _NO_SWAY]:
        said.append(
            f"With {count(doubtful[0].users, 'user')}, there are too few to tell whether position "
            f"sways {_names(summary, doubtful)}: the ranking score may move by up to "
            f"{_reach(doubtful):.2f}."
        )
    told = swayed | {row.who for row in doubtful}
    if fair := [row for row in rows if row.who not in told]:
        reach = _reach(fair)
        limit = f"moves by {reach:.2f} at most" if reach else "does not move"
        said.append(
            f"No position bias shows in {_names(summary, fair)}: wherever the real choice is "
            f"listed, the ranking score {limit}."
        )
    said += [
        f"For scale, an agent built to be biased: {_sway(summary, row)}."
        for row in summary.findings
        if (row.method, row.effect) == ("position-biased", "first minus last")
    ]
    return " ".join(said)


def _reach(findings: Sequence[StudyFinding]) -> float:
    """The largest effect that the findings' intervals allow."""
    return max(max(abs(row.low), abs(row.high)) for row in findings)


def _sway(summary: StudySummary, row: StudyFinding) -> str:
    better, worse = _PLACES[row.effect]
    if row.gap < 0:
        better, worse = worse, better
    return (
        f"its ranking score is {_size(row)} higher when the real choice {better} than when it "
        f"{worse}, {_how_large(summary, row)}"
    )


def popularity(summary: StudySummary) -> str:
    """Give the best score under the hardest negatives, and say whose errors lean to the popular."""
    conditions = {row.condition for row in summary.results}
    hardest = next((name for name in (FAIR, "matched") if name in conditions), "uniform")
    said = []
    if rows := ranked([row for row in summary.results if row.condition == hardest], _FOUND):
        best = _own(rows)[0]
        test = EvaluationSummary(negatives=hardest, dated=summary.dated)
        guessing = f"guessing {claim_again(_FOUND, _GUESSED)}"
        if hardest != "uniform":
            is_taste = best.low is not None and best.low > _GUESSED
            said.append("Taste counts." if is_taste else "It may be just what is popular.")
        said.append(f"{setting_text(test)}{_name(summary, best)} {claim(best)}; {guessing}.")
        if rows[0].mean > best.mean:
            found = claim_again(_FOUND, rows[0].mean)
            said.append(f"The reference {_name(summary, rows[0])} {found}.")
        easy = [
            f"{_name(summary, row)} {claim_again(_FOUND, row.mean)}"
            for row in summary.results
            if row.condition == "uniform" and (row.who == best.who or row.method == "popularity")
        ]
        if easy and hardest != "uniform":
            said.append(f"{setting_text(EvaluationSummary(negatives='uniform'))}{listed(easy)}.")
    leans = _own([row for row in summary.findings if row.effect == "lean"])
    if flagged := [row for row in leans if row.flagged]:
        names = listed(dict.fromkeys(_name(summary, row) for row in flagged))
        said.append(f"The wrong picks of {names} lean to popular items.")
    elif leans:
        said.append("No method's wrong picks show a marked lean to popular items.")
    return " ".join(said)


def history(summary: StudySummary) -> str:
    """Say which methods do better or worse with a longer history."""
    rows = _own([row for row in summary.findings if row.method != "none"])
    said = [
        f"With 25 events rather than 5, {_name(summary, row)} finds "
        f"{'more' if row.gap > 0 else 'less'} of what people really chose next, by "
        f"{_size(row, _FOUND)}, {_how_large(summary, row)}."
        for row in rows
        if row.flagged
    ]
    if flat := [row for row in rows if not row.flagged]:
        said.append(
            f"For {_names(summary, flat)}, a history of 5 events and one of 25 can't be told "
            f"apart with {count(flat[0].users, 'user')}."
        )
    return " ".join(said) or "None of these methods reads the history, so nothing varies."


def passes(summary: StudySummary) -> str:
    """Say how many distinct traits further passes find, on each engine."""
    means: dict[str, list[float]] = {}
    for row in summary.results:
        if row.metric == "distinct_traits":
            means.setdefault(row.engine, []).append(row.mean)
    return " ".join(_passes_on(engine, counts) for engine, counts in means.items())


def _passes_on(engine: str, means: Sequence[float]) -> str:
    if not means[-1]:
        return f"On {engine}, no pass found a trait."
    enough = next(n for n, mean in enumerate(means, 1) if mean >= _MOST * means[-1])
    ending = (
        "The count is still rising at the fifth."
        if enough == len(means)
        else f"It takes {enough} to find {_MOST:.0%} of what five find."
    )
    return (
        f"On {engine}, one reading of a history finds {means[0]:.1f} distinct traits, three "
        f"find {means[2]:.1f} and five {means[-1]:.1f}. {ending}"
    )


def priors(summary: StudySummary) -> str:
    """Say which fields let an agent with no profile beat guessing."""
    said = []
    for sampler in ("uniform", "matched"):
        rows = [row for row in summary.findings if row.condition.endswith(f"/{sampler}")]
        among = f"Among {other_candidates(sampler)}"
        if flagged := [row for row in rows if row.flagged]:
            best = max(flagged, key=lambda row: row.gap)
            seen = listed(best.condition.partition("/")[0].split("+"))
            said.append(
                f"{among}, seeing only each item's {seen} lets {_name(summary, best)} beat "
                f"guessing by {gap_text(best, _FOUND)}, a {how_large(best.gap, _GUESSED)} gap."
            )
        elif rows:
            said.append(
                f"{among}, nothing that it is shown lets {_names(summary, rows)} beat guessing."
            )
    return " ".join(said) or "The references do not read the fields, so nothing varies."


def backbones(summary: StudySummary) -> str:
    """Compare each engine's best method."""
    rows = [row for row in _own(summary.results) if row.metric == "overlap@3:10"]
    engines = list(dict.fromkeys(row.engine for row in rows if row.engine != REFERENCE_ENGINE))
    if len(engines) < 2:
        alone = EvaluationSummary(results=summary.results, pairs=summary.pairs, ndcg=summary.ndcg)
        return f"{verdict(alone)} That is one engine: add another to compare them."
    best = [max((r for r in rows if r.engine == e), key=lambda r: r.mean) for e in engines]
    best.sort(key=lambda row: -row.mean)
    leaders = [f"{entrant_name(best[0], True)} {claim(best[0])}"]
    leaders += [f"{entrant_name(row, True)} {claim_again(_FOUND, row.mean)}" for row in best[1:]]
    pair = find_pair(summary.pairs, best[0], best[1])
    tested = f" {pair_sentence(pair, best[1].mean, several=True)}" if pair else ""
    return f"Of each engine's best methods, {listed(leaders)}.{tested}"


def _how_large(summary: StudySummary, finding: StudyFinding) -> str:
    """Say how large an effect is, beside the method's mean score over all conditions."""
    usual = fmean(row.mean for row in summary.results if row.who == finding.who)
    return f"a {how_large(finding.gap, usual)} gap"


def _size(row: StudyFinding, metric: str = "") -> str:
    """The gap without its sign, for a sentence that gives the direction in words."""
    turned = {"gap": -row.gap, "low": -row.high, "high": -row.low} if row.gap < 0 else {}
    return gap_text(row.model_copy(update=turned), metric)


def _own(rows: Sequence[_Row]) -> list[_Row]:
    """The rows of the methods under study, or of the references if there are no others."""
    return [row for row in rows if row.method not in REFERENCES] or list(rows)


def _name(summary: StudySummary, row: Entrant) -> str:
    return entrant_name(row, several_engines(summary.results))


def _names(summary: StudySummary, rows: Sequence[Entrant]) -> str:
    return listed(dict.fromkeys(_name(summary, row) for row in rows), "or")
