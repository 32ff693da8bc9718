"""A scorecard's findings as sentences."""

from statistics import fmean, geometric_mean

from ...domain import Json
from .norms import all_states
from .tables import with_interval


def verdict(card: Json) -> str:
    """How the rater's personas vary, against people."""
    who = rater_words(card)
    if not card["scores"]:
        return f"{_capital(who)} gave no usable rating of its {card['asked']:,} days."
    rows = [row for row in card["states"] if all_states()[row["state"]].core] or card["states"]
    sds = [(row["within_sd"]["mean"], all_states()[row["state"]].within_sd) for row in rows]
    ratios = [sd / human for sd, human in sds if sd is not None]
    if not ratios:
        return f"{_capital(who)} rated each persona once, which cannot show change over time."
    if not any(ratios):
        sentence = f"Under {who}, personas never vary from day to day, unlike people."
    elif not all(ratios):
        sentence = (
            f"Under {who}, {ratios.count(0)} of {len(ratios)} states never vary, unlike people's."
        )
    else:
        sentence = (
            f"Under {who}, personas vary {geometric_mean(ratios):.2f} times as much from day to "
            f"day as people do{_error(card)}"
        )
        sentence += f", and {between}." if (between := _between(rows)) else "."
    passed = card["scores"]["levels_passed"]
    sentence += "" if passed is None else f" It passes {passed} of 6 levels."
    if card["invalid"]:
        sentence += f" {card['invalid']:,} of {card['asked']:,} replies were unusable and left out."
    return sentence


def split_verdict(card: Json) -> str:
    """Whether personas differ from each other as lastingly as people do."""
    checks = [check for check in card["checks"] if check["statistic"] == "icc"]
    checks = [check for check in checks if check["core"]] or checks
    if all(check["estimate"] is None for check in checks):
        why = card["unavailable"]["mean_abs_icc_diff"]
        return f"Under {rater_words(card)}, the variance cannot be split ({why})."
    verdicts = [check["verdict"] for check in checks]
    rows = [row for row in card["states"] if all_states()[row["state"]].core] or card["states"]
    return (
        f"Under {rater_words(card)}, {_between(rows)}. The ICC's whole interval is within 0.10 of "
        f"the human one for {verdicts.count('equivalent')} of {len(checks)} states, beyond it for "
        f"{verdicts.count('different')}, and across it for {verdicts.count('inconclusive')}."
    )


def effects_verdict(card: Json) -> str:
    """Whether traits and daily events move the ratings the published way, against a blind guess."""
    scores, parts = card["scores"], []
    for key, what in (("trait", "trait effects"), ("within", "daily effects")):
        if scores[f"{key}_dir_pct"] is not None:
            low, high = card["intervals"].get(f"{key}_dir_pct", (None, None))
            bounds = "" if low is None else f"interval {low:.0f} to {high:.0f}; "
            parts.append(
                f"{scores[f'{key}_dir_pct']:.0f}% of {what} ({bounds}calling all positive gives "
                f"{scores[f'{key}_dir_baseline_pct']:.0f}%)"
            )
    if not parts:
        return f"No effect can be scored ({card['unavailable']['within_dir_pct']})."
    return f"{_capital(rater_words(card))} has the published sign on {' and '.join(parts)}."


def cultures_verdict(card: Json) -> str:
    found = card["cultures"]
    signs = [row["mean"] * row["sign"] > 0 for row in found["directions"] if row["mean"]]
    if not signs or found["invariance"]["mean"] is None:
        return f"Under {rater_words(card)}, the nations do not differ enough to compare."
    return (
        f"Under {rater_words(card)}, correlations between states differ by "
        f"{with_interval(found['invariance'], 3)} across nations on average, and {sum(signs)} of "
        f"{len(signs)} national trends have the expected sign. Three or more of four agree by "
        "chance 31% of the time."
    )


def search_verdict(search: Json) -> str:
    start, winner, gain = search["start"], search["winner"], search["gain"]
    tuned = f"On {search['tuning_personas']:,} personas"
    if winner == start:
        return f"{tuned}, no variant beat the {start} prompt for {search['engine']}."
    sentence = f"{tuned}, the {winner} prompt did best for {search['engine']}."
    if not gain:
        return sentence
    finding = (
        "a real gain" if gain["low"] > 0 else "a loss" if gain["high"] < 0 else "no clear gain"
    )
    return (
        f"{sentence} On the other {search['held_out_personas']:,} it changes the objective by "
        f"{gain['mean']:+.3f} (95% interval {gain['low']:+.3f} to {gain['high']:+.3f}): {finding}."
    )


def rater_words(card: Json) -> str:
    if card["engine"] == "reference":
        return f"the {card['name']} reference"
    return f"the {card['name']} rater" if card["engine"] in ("embedded", "file") else card["name"]


def _capital(who: str) -> str:
    return f"T{who[1:]}" if who.startswith("the ") else who


def _error(card: Json) -> str:
    error, interval = card["scores"]["variance_error"], card["intervals"].get("variance_error")
    if error is None:
        return ""
    bounds = f", 95% interval {interval[0]:.2f} to {interval[1]:.2f}" if interval else ""
    # The ratio before it uses the pooled SD, which the published error does not.
    formula = " by the published formula" if card["scoring"] == "published" else ""
    return f" (variance error {error:.2f}{formula}{bounds})"


def _between(rows: list[Json]) -> str:
    known = [row for row in rows if row["icc"]["mean"] is not None]
    if not known:
        return ""
    own = fmean(row["icc"]["mean"] for row in known)
    human = fmean(all_states()[row["state"]].icc for row in known)
    return f"{own:.0%} of the variance lies between personas, against {human:.0%} in people"
