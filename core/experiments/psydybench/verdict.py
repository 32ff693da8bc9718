"""A scorecard's findings as sentences."""

from statistics import fmean, geometric_mean

from ...domain.wording import with_interval
from .results import DynamicsSummary, PromptSearch, Scorecard, StateScores
from .tables import score_text


def verdict(card: Scorecard) -> str:
    """Say how much the rater's personas vary from day to day, compared with people."""
    who = rater_words(card)
    if not card.scores:
        return f"{_capital(who)} gave no usable rating of its {card.asked:,} days."
    rows = _core_states(card)
    sds = [(row.within_sd.mean, row.human.within_sd) for row in rows]
    ratios = [sd / human for sd, human in sds if sd is not None]
    if not ratios:
        return f"{_capital(who)} rated each persona once, which cannot show change over time."
    if not any(ratios):
        sentence = f"Under {who}, simulated people never vary from day to day, unlike real ones."
    elif not all(ratios):
        sentence = (
            f"Under {who}, {ratios.count(0)} of {len(ratios)} states never vary, unlike people's."
        )
    else:
        sentence = (
            f"Under {who}, simulated people vary {geometric_mean(ratios):.2f} times as much from "
            "day to day as real people do."
        )
    passed = card.score("levels_passed").mean
    if passed is not None:
        sentence += f" That passes {passed} of the benchmark's 6 levels."
    if all(ratios):
        sentence += _error(card)
    if card.invalid:
        sentence += f" {card.invalid:,} of {card.asked:,} replies were unusable and left out."
    return sentence


def split_verdict(card: Scorecard) -> str:
    """Say how much of the variance lies between personas (the ICC), compared with people."""
    checks = [check for check in card.checks if check.statistic == "icc"]
    checks = [check for check in checks if check.core] or checks
    if all(check.estimate is None for check in checks):
        why = card.unavailable["mean_abs_icc_diff"]
        return f"Under {rater_words(card)}, the variance cannot be split ({why})."
    verdicts = [check.verdict for check in checks]
    rows = _core_states(card)
    return (
        f"Under {rater_words(card)}, {_between(rows)}. That share (the ICC) is clearly within 10 "
        f"points of people's for {verdicts.count('equivalent')} of {len(checks)} states, further "
        f"off for {verdicts.count('different')}, and too close to call for "
        f"{verdicts.count('inconclusive')}."
    )


def effects_verdict(card: Scorecard) -> str:
    """Say how often traits and daily events move the ratings the published way."""
    parts = []
    guesses = []
    for key, what in (("trait", "personality"), ("within", "the day's events")):
        signs = card.score(f"{key}_dir_pct")
        guess = card.score(f"{key}_dir_baseline_pct")
        if signs.mean is not None:
            share = f"{signs.mean:.0f}% of the time for {what}"
            parts.append(with_interval(share, signs.low, signs.high, "{:.0f}%".format, "sentence"))
            guesses.append(f"{guess.mean:.0f}%")
    if not parts:
        return f"No effect can be scored ({card.unavailable['within_dir_pct']})."
    first, *others = parts
    return " ".join(
        [
            f"Under {rater_words(card)}, simulated people react in the same direction as real ones "
            f"{first}.",
            *(f"They do so {other}." for other in others),
            f"Always guessing “up” gets {' and '.join(guesses)}.",
        ]
    )


def cultures_verdict(card: Scorecard) -> str:
    """Say how many national trends go the way that research expects."""
    found = card.cultures
    trends = found.directions if found else []
    signs = [trend.mean * trend.sign > 0 for trend in trends if trend.mean]
    if not found or not signs or found.invariance.mean is None:
        return f"Under {rater_words(card)}, the nations do not differ enough to compare."
    return (
        f"Under {rater_words(card)}, {sum(signs)} of {len(signs)} national trends go the way that "
        "research expects; luck alone gets three or more of four 31% of the time. Correlations "
        f"between states differ across nations by {score_text(found.invariance, 3)} on average."
    )


def search_verdict(search: PromptSearch) -> str:
    """Say which prompt won a search, and whether its gain holds on the held-out personas."""
    start = search.start
    winner = search.winner
    gain = search.gain
    tuned = f"On {search.tuning_personas:,} personas"
    if winner == start:
        return f"{tuned}, no variant beat the {start} prompt for {search.engine}."
    sentence = f"{tuned}, the {winner} prompt did best for {search.engine}."
    if not gain or gain.mean is None or gain.low is None or gain.high is None:
        return sentence
    if gain.low > 0:
        finding = "a real gain"
    elif gain.high < 0:
        finding = "a loss"
    else:
        finding = "no clear gain"
    change = with_interval(gain.mean, gain.low, gain.high, "+.3f", "sentence")
    return (
        f"{sentence} On the other {search.held_out_personas:,} it changes the objective by "
        f"{change}: {finding}."
    )


def caveats(summary: DynamicsSummary, card: Scorecard) -> list[str]:
    """List what a reader should know about how these scores came about."""
    notes = list(card.notes)
    texts = summary.texts
    if texts and texts.invalid:
        notes.append(f"{texts.invalid:,} texts could not be written, so their days are unrated.")
    if texts and texts.sentences_removed:
        notes.append(
            f"{texts.sentences_removed:,} sentences that named a state, a score or the day's "
            "type were removed before rating."
        )
    if card.is_word_list:
        notes.append(
            "The embedded rater is a word-list reader, not an LLM: a fixed constant sets its swing "
            "and its words suit the embedded writer's, so its scores are a demonstration, not a "
            "finding."
        )
    return notes


def rater_words(card: Scorecard) -> str:
    """Name the rater as a sentence does, such as "the embedded rater"."""
    if card.is_reference:
        return f"the {card.name} reference"
    return f"the {card.name} rater" if card.is_word_list or card.is_file else card.name


def _core_states(card: Scorecard) -> list[StateScores]:
    return [row for row in card.states if row.human.core] or card.states


def _capital(who: str) -> str:
    return f"T{who[1:]}" if who.startswith("the ") else who


def _error(card: Scorecard) -> str:
    error = card.score("variance_error")
    if error.mean is None:
        return ""
    value = with_interval(error.mean, error.low, error.high, style="sentence")
    # The verdict's ratio uses the pooled SD and the published error does not, so it is named.
    formula = " by the published formula" if card.scoring == "published" else ""
    return f" The variance error{formula}, where 0 is a perfect match, is {value}."


def _between(rows: list[StateScores]) -> str:
    known = [(row.icc.mean, row.human.icc) for row in rows if row.icc.mean is not None]
    if not known:
        return ""
    own, human = map(fmean, zip(*known, strict=True))
    return (
        f"{own:.0%} of the variation comes from who someone is rather than which day it is, "
        f"against {human:.0%} in real people"
    )
