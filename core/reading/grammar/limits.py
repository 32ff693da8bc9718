"""Rewrites the many ways to state a limit on a price, year or rating in one standard form."""

import re

from ..subjects import OPEN, Subject

_NUMBER_WORDS = {
    word: str(number)
    for numbers, names in (
        (range(11), "zero one two three four five six seven eight nine ten"),
        ((12, 15, 20, 25, 30), "twelve fifteen twenty twenty-five thirty"),
        ((40, 50, 60, 100), "forty fifty sixty hundred"),
    )
    for number, word in zip(numbers, names.split(), strict=True)
}
_CURRENCY = r"(?:dollars?|bucks?|euros?|pounds?|quid|usd)"
# A number in words, before a unit (group 1) or at the end of a comparison (group 2).
_SPELT = re.compile(
    rf"\b(?:a )?({'|'.join(_NUMBER_WORDS)})(?=[ -](?:{_CURRENCY}|stars?|out of)\b)|"
    rf"(?:(?<=than )|(?<=above )|(?<=below )|(?<=under ))(?:a )?({'|'.join(_NUMBER_WORDS)})\W*$",
    re.I,
)
_DIGIT = re.compile(r"\d")
_NUMBER = r"(?<!\d)\d{1,9}(?:\.\d{1,9})?"
_FIGURE = rf"(?:an? )?(?P<figure>[$€£]?{_NUMBER}(?![\d.]*(?:s|th|st|nd|rd)\b)(?: stars?)?)"
_MORE = r"(?:more|higher|greater|pricier|dearer|better|more expensive) than"
_LESS = r"(?:less|lower|cheaper|fewer|worse) than"
# Each pattern with its replacement. They are applied in order.
_REWRITES = tuple(
    (re.compile(pattern, re.I), plain)
    for pattern, plain in (
        (rf"({_NUMBER})[ -]?(?:{_CURRENCY}\b|[$€£](?!\d))", r"$\1"),
        (rf"\b(?:no|not) {_MORE} {_FIGURE}", r"under \g<figure>"),
        (rf"\b(?:no|not) {_LESS} {_FIGURE}", r"over \g<figure>"),
        (r"\b(?:older|earlier) than (?=\d{4}\b)|\bprior to (?=\d{4}\b)", "before "),
        (r"\b(?:newer|later|more recent) than (?=\d{4}\b)", "after "),
        (
            rf"\b(?:{_MORE}|above|beyond|past|exceed(?:s|ing)?|upwards of|north of|in excess of|"
            rf"at least|(?:a )?minimum(?: of)?) {_FIGURE}",
            r"over \g<figure>",
        ),
        (
            rf"\b(?:{_LESS}|below|beneath|south of|up to|at most|(?:a )?max(?:imum)?(?: of)?) "
            rf"{_FIGURE}",
            r"under \g<figure>",
        ),
        (
            rf"{_FIGURE}(?:\+| (?:or|and) (?:more|higher|above|over|up|better)\b| minimum\b)",
            r"over \g<figure>",
        ),
        (
            rf"{_FIGURE},? (?:(?:or|and) (?:less|lower|below|under|cheaper)|at most|max|tops)\b",
            r"under \g<figure>",
        ),
        (r"\b(?:from )?(\d{4}) (?:onwards?|or later|and later|or newer)\b", r"since \1"),
        (r"\b(\d{4}) (?:or|and) (?:earlier|older|before)\b", r"until \1"),
        (r"\bover (?=\d{4}\b)", "after "),
        (
            rf"(\b(?:pay|spend|cost|budget|price)\w*\b[^\d$€£]*\b(?:over|under) )(?={_NUMBER})",
            r"\1$",
        ),
    )
)
# A limit on an item's mean rating is written "★>4", to tell it from the person's own ratings.
STAR = "★"
_OWN_RATING = re.compile(
    r"\b(?:gives?|gets?|giving|gave|given|rates?|rater|awards?|hands?|marks|grades?|"
    r"(?:i|he|she|they|has|have|never|ever) (?:rated|scores?)|"
    r"(?:his|her|my|their|all|keeps) (?:rat|scor)\w+)\b|"
    r"^\W*(?:ratings|scores|averages|(?:\w+ )?(?:goes|dips|drops))\b|, rating |"
    r"\bgo(?:es)? (?:over|under)|\bfrom (?:me|him|her)\b",
    re.I,
)
_ITEM_RATING = re.compile(
    r"(?P<lead>\b(?:rated|scor(?:ed|ing|es?)|averag\w+|(?:mean.|average |star )?ratings?|reviews)"
    r"(?: (?:of|is|are|at))? )?"
    rf"\b(?P<side>over|under) (?P<n>{_NUMBER})(?(lead)(?: stars?)?| stars?)"
    r"(?: on average| average)?",
    re.I,
)
# "Her budget is $20", "$20 is the most he will pay": a ceiling that no comparison states.
_CEILING = re.compile(
    r"\b(?:budget|limits?|caps?|capped|ceiling|maximum|max(?:es)?|the most|draws? the line|"
    r"tops out|cut-?off|stops at)\b",
    re.I,
)
_PRICE = re.compile(rf"(?:\b(over|under) )?([$€£]{_NUMBER})")
_PURPOSE = re.compile(r"\b(?:for|on) (?!any|an? (?:single|item|product))(.+?)(?= is | at |$|[.,])")


def normalise_limits(text: str) -> str:
    """Rewrite each limit as "over" or "under" and a figure, or as "before" or "after" a year.

    "No more than ten dollars" becomes "under $10". A limit on items' mean ratings, such as
    "rated 4 stars or more", becomes "★>4".
    """
    text = _SPELT.sub(lambda m: _NUMBER_WORDS[(m[1] or m[2]).lower()], text)
    if not _DIGIT.search(text):
        return text
    for pattern, plain in _REWRITES:
        text = pattern.sub(plain, text)
    if _OWN_RATING.search(text):
        return text
    return _ITEM_RATING.sub(_with_star, text)


def _with_star(limit: re.Match[str]) -> str:
    sign = ">" if limit["side"] == "over" else "<"
    return f" {STAR}{sign}{limit['n']}"


def split_rating_limit(about: str) -> tuple[str, Subject | None]:
    """Take a limit such as "★>4" out of a text. Return the rest, and the limit as a subject."""
    limit = re.search(rf"{STAR}([<>])({_NUMBER})", about)
    if not limit:
        return about, None
    figure = float(limit[2])
    if limit[1] == ">":
        subject = Subject(ratings=(figure, OPEN), label=f"rated over {figure:g}")
    else:
        subject = Subject(ratings=(-OPEN, figure), label=f"rated under {figure:g}")
    return about.replace(limit[0], ""), subject


def normalise_budget(text: str) -> str:
    """Rewrite a budget as an aversion: "Her budget is $20" becomes "Avoids items over $20".

    The text must have been through `normalise_limits`.
    """
    prices = _PRICE.findall(text)
    if len(prices) != 1 or not _CEILING.search(text):
        return text
    side, price = prices[0]
    if side == "over":
        return text
    if side and re.search(r"\b(?:no|not|never)\b|n't\b", text, re.I):
        return text
    purpose = _PURPOSE.search(_PRICE.sub("", text))
    return f"Avoids {purpose[1] if purpose else 'items'} over {price}"
