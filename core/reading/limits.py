"""Limits on a price or a rating, each reduced to "over" or "under" and a figure."""

import re

from .subjects import OPEN, Subject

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
_SPELT = re.compile(
    rf"\b(?:a )?({'|'.join(_NUMBER_WORDS)})(?=[ -](?:{_CURRENCY}|stars?|out of)\b)|"
    rf"(?:(?<=than )|(?<=above )|(?<=below )|(?<=under ))(?:a )?({'|'.join(_NUMBER_WORDS)})\W*$",
    re.I,
)
_DIGIT = re.compile(r"\d")
_N = r"(?<!\d)\d{1,9}(?:\.\d{1,9})?"
_FIGURE = rf"(?:an? )?(?P<figure>[$€£]?{_N}(?![\d.]*(?:s|th|st|nd|rd)\b)(?: stars?)?)"
_MORE = r"(?:more|higher|greater|pricier|dearer|better|more expensive) than"
_LESS = r"(?:less|lower|cheaper|fewer|worse) than"
_STEPS = tuple(
    (re.compile(pattern, re.I), plain)
    for pattern, plain in (
        (rf"({_N})[ -]?(?:{_CURRENCY}\b|[$€£](?!\d))", r"$\1"),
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
        (rf"(\b(?:pay|spend|cost|budget|price)\w*\b[^\d$€£]*\b(?:over|under) )(?={_N})", r"\1$"),
    )
)
# A limit on the crowd's rating of an item is written "★>4", apart from the person's own ratings.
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
    rf"\b(?P<side>over|under) (?P<n>{_N})(?(lead)(?: stars?)?| stars?)(?: on average| average)?",
    re.I,
)
# "Her budget is $20", "$20 is the most he will pay": a ceiling that no comparison states.
_CEILING = re.compile(
    r"\b(?:budget|limits?|caps?|capped|ceiling|maximum|max(?:es)?|the most|draws? the line|"
    r"tops out|cut-?off|stops at)\b",
    re.I,
)
_PRICE = re.compile(rf"(?:\b(over|under) )?([$€£]{_N})")
_PURPOSE = re.compile(r"\b(?:for|on) (?!any|an? (?:single|item|product))(.+?)(?= is | at |$|[.,])")


def plain_limits(text: str) -> str:
    """ "No more than ten dollars" becomes "under $10", and "4 stars or more" "over 4 stars"."""
    text = _SPELT.sub(lambda m: _NUMBER_WORDS[(m[1] or m[2]).lower()], text)
    if not _DIGIT.search(text):
        return text
    for pattern, plain in _STEPS:
        text = pattern.sub(plain, text)
    if _OWN_RATING.search(text):
        return text
    return _ITEM_RATING.sub(lambda m: f" {STAR}{'>' if m['side'] == 'over' else '<'}{m['n']}", text)


def split_rating_limit(about: str) -> tuple[str, Subject | None]:
    """The words without their limit on items' mean ratings, and the items within that limit."""
    limit = re.search(rf"{STAR}([<>])({_N})", about)
    if not limit:
        return about, None
    figure = float(limit[2])
    over = limit[1] == ">"
    label = f"rated {'over' if over else 'under'} {figure:g}"
    within = Subject(ratings=(figure, OPEN) if over else (-OPEN, figure), label=label)
    return about.replace(limit[0], ""), within


def plain_budget(text: str) -> str:
    """A budget is an aversion to whatever costs more. Give it the result of `plain_limits`."""
    prices = _PRICE.findall(text)
    if len(prices) != 1 or prices[0][0] == "over" or not _CEILING.search(text):
        return text
    if re.search(r"\b(?:no|not|never)\b|n't\b", text, re.I) and prices[0][0]:
        return text
    purpose = _PURPOSE.search(_PRICE.sub("", text))
    return f"Avoids {purpose[1] if purpose else 'items'} over {prices[0][1]}"
