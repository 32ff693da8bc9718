"""Grounding: links the words of a trait to the catalogue's categories, brands and ranges.

It turns "1990s comedy" into a `Subject` with the category Comedy and the years 1990 to 1999.
"""

import re
from dataclasses import dataclass, replace
from typing import Any

from .grammar.cues import MASK
from .subjects import ANYTHING, OPEN, Span, Subject
from .vocabulary import Vocabulary, name_key
from .words import empty_stems, names_something, quoted, stem, word_list

_Conditions = dict[str, Any]  # values for some of the fields of a `Subject`
_Name = tuple[str, str]  # "category" or "brand", and the name as the catalogue has it

_YEAR = r"(1[5-9]\d\d|20\d\d)"
_MONEY = r"[$€£]?(\d+(?:\.\d+)?)"
_PRICED = r"(?:(?:priced|prices?|costing|costs?) |(?=(?:\w+ )?[$€£]))"
# Whatever is parsed as a whole: a quotation, a price, a decade, a year, or "well known".
_PHRASES = re.compile(
    rf"“(?P<quote>[^”]*)”|\"(?P<plain>[^\"]*)\"|"
    rf"(?P<price>{_PRICED}(?:(?:from|between) )?(?:(?:under|below|over|above|around) )?{_MONEY}"
    rf"(?: ?(?:to|and|-|–) ?{_MONEY})?)|"
    r"(?P<decade>(?:\b(?:early|mid|late|pre|post|before|after|since)[ -](?:the )?)?"
    r"(?<!\w)'?(?:1[5-9]|20)?\d0'?s\b)|"
    rf"(?P<year>(?:\b(?:before|after|since|until|pre|post|between|around)[ -])?\b{_YEAR}"
    rf"(?: ?(?:to|and|-|–) ?{_YEAR})?\b)|"
    r"\b(?P<relative>(?:well|widely|little|lesser)[- ]known|(?:highly|well|top|poorly)[- ]"
    r"(?:rated|reviewed)|high[- ]end)\b",
    re.I,
)
# For each column of the vocabulary, the words for its low end and for its high end.
_RELATIVE = {
    "years": (
        "old older classic classics vintage",
        "recent newer newest latest modern contemporary",
    ),
    "prices": (
        "cheap cheaper budget affordable inexpensive",
        "expensive premium luxury pricey high-end",
    ),
    "popularity": (
        "obscure niche little-known lesser-known",
        "popular mainstream well-known widely-known blockbusters bestsellers",
    ),
    "ratings": (
        "poorly-rated poorly-reviewed",
        "acclaimed highly-rated well-rated top-rated well-reviewed",
    ),
}
_DECADES = {"fifties": 50, "sixties": 60, "seventies": 70, "eighties": 80, "nineties": 90}
_TOKEN = re.compile(rf"{MASK}|[^\W_]+(?:'[^\W_]+)*|[,/]")
_SEPARATORS = frozenset((",", "/", "and", "or", "nor", "plus"))
_RESEMBLES = re.compile(r"\b(?:like|similar to|such as|resembling|as in)\b", re.I)
_QUOTED = re.compile(r"“[^”]*”")
_JOINED = re.compile(r"\band\b|[&,/+|]", re.I)
_LONGEST_NAME = 9  # tokens
_PARTS_OF_DECADE = {"ear": (0, 4), "mid": (3, 6), "lat": (5, 9)}  # early, mid and late


@dataclass(frozen=True, slots=True)
class Entry:
    """One subject of a list, with the words that lead up to it (", and") and those after it."""

    subject: Subject
    link: str = ""
    tail: str = ""


def ground(about: str, vocabulary: Vocabulary) -> list[Entry]:
    """Return the subjects that some words name: "1990s comedy and horror" gives two."""
    about = about.replace(MASK, " ").replace("’", "'")
    about = re.sub("|".join(_DECADES), lambda decade: f"{_DECADES[decade[0]]}s", about)
    # Quotations and ranges are parsed first, and each leaves one placeholder among the tokens.
    phrases = _PHRASES.finditer(about)
    tokens = _TOKEN.findall(_PHRASES.sub(f" {MASK} ", about))

    builder = _SubjectBuilder()
    position = 0
    while position < len(tokens):
        token = tokens[position]
        length, named = _name_at(tokens, position, vocabulary)
        if length == 1 and (title := _title_at(tokens, position, vocabulary)):
            length = 2
            builder.add(title, {"phrase": title})
        elif named:
            builder.add(named[1], _name_condition(named))
        elif token == MASK:
            phrase = next(phrases)
            builder.add(phrase[0], _phrase_condition(phrase, about, vocabulary))
        elif token.lower() in _SEPARATORS:
            builder.end_subject()
            builder.link.append(token)
        elif relative := _relative(token, vocabulary):
            builder.add(token, relative)
        elif names_something(token) and not token.isdigit():
            builder.add(token, {"loose": token})
        else:
            builder.add(token, {})
        position += length
    builder.end_subject()
    return list(builder.entries.values())


class _SubjectBuilder:
    """Collects conditions into one subject after another, as a list is read from left to right."""

    def __init__(self) -> None:
        self.entries: dict[Subject, Entry] = {}
        self.link: list[str] = []
        self._tail: list[str] = []
        self._current = ANYTHING
        self._words: list[str] = []
        # In "crime like “A” and “B”", what describes both titles.
        self._description = ANYTHING

    def add(self, word: str, conditions: _Conditions) -> None:
        """Add a word to the current subject, with the conditions that it stands for."""
        if "categories" in conditions:
            categories = {*self._current.categories, *conditions["categories"]}
            conditions = {"categories": tuple(sorted(categories))}
        elif "loose" in conditions:
            conditions = {"loose": f"{self._current.loose} {conditions['loose']}".strip()}
        elif "example" in conditions:
            self._start_example()
        if conditions:
            self._current = replace(self._current, **conditions)
            self._tail = []
        elif self._current == ANYTHING:
            self.link.append(word)
        else:
            self._tail.append(word)
        if word:
            self._words.append(word)

    def end_subject(self) -> None:
        """Keep the current subject, unless it has no condition, and start the next."""
        if self._current != ANYTHING:
            subject = replace(self._current, label=_label(self._words))
            entry = Entry(subject, " ".join(self.link).lower(), " ".join(self._tail))
            self.entries.setdefault(subject, entry)
            self.link = []
        self._current = ANYTHING
        self._words = []

    def _start_example(self) -> None:
        """Start a subject for a quoted title. The words before "like" become its description."""
        current = self._current
        if current != ANYTHING and self._words[-1].lower() == "like" and not current.example:
            self._description = replace(current, label=f"{_label(self._words)} like")
        elif current != ANYTHING:
            self.end_subject()
            self._description = ANYTHING
        elif self._words:
            self._description = Subject(label="items like")
        self._current = self._description
        self._words = [self._description.label or "items like"]


def _label(words: list[str]) -> str:
    """The words joined, without the fillers at either end."""
    fillers = word_list("fillers")
    kept = [n for n, word in enumerate(words) if word.lower() not in fillers]
    if kept:
        words = words[kept[0] : kept[-1] + 1]
    return " ".join(words)


def _name_at(tokens: list[str], start: int, vocabulary: Vocabulary) -> tuple[int, _Name | None]:
    """How many tokens the longest category or brand that starts here takes, and which it is."""
    best: tuple[int, _Name | None] = (1, None)
    key: tuple[str, ...] = ()
    after_by = not {"by", "brand", "brands"}.isdisjoint(tokens[:start])
    for length, token in enumerate(tokens[start : start + _LONGEST_NAME], 1):
        if token.lower() in (",", "/", "and"):
            if not key:
                break
            continue
        key += (stem(token),)
        if key not in vocabulary.names:
            continue
        written = tokens[start : start + length]
        if all(root in empty_stems() for root in key) and not written[0][0].isupper():
            continue
        if name := _likeliest_name(key, written, after_by, vocabulary):
            best = (length, name)
    return best


def _likeliest_name(
    key: tuple[str, ...], written: list[str], after_by: bool, vocabulary: Vocabulary
) -> _Name | None:
    """Of the categories and brands with these stems, the one that the words mean, if any.

    A category comes before a brand, except after "by".
    """
    # A brand that is also a plain word counts only where it is written as a name.
    as_name = after_by or len(key) > 1 or written[-1][0].isupper() or key[0] not in vocabulary.terms
    categories = []
    brands = []
    for field, name in vocabulary.names[key]:
        if field == "category":
            categories.append((field, name))
        elif as_name or _only_a_brand(name, vocabulary):
            brands.append((field, name))
    options = brands + categories if after_by else categories + brands
    # "Eyes and Makeup" lists two names. It is not "Eye Makeup".
    if any(word.lower() in ("and", ",") for word in written):
        options = [(field, name) for field, name in options if _JOINED.search(name)]
    if not options:
        return None
    for field, name in options:
        if field == options[0][0] and _TOKEN.findall(name) == written:
            return field, name
    return options[0]


def _name_condition(named: _Name) -> _Conditions:
    field, name = named
    return {"categories": (name,)} if field == "category" else {"brand": name}


def _title_at(tokens: list[str], start: int, vocabulary: Vocabulary) -> str:
    """The two capitalised words here, if they are part of a title: "Star Wars" is not about war."""
    pair = tokens[start : start + 2]
    if len(pair) < 2 or not all(token.istitle() for token in pair):
        return ""
    roots = [stem(token) for token in pair]
    both_are_names = all((root,) in vocabulary.names for root in roots)
    if both_are_names or " ".join(roots) not in vocabulary.terms:
        return ""
    return " ".join(pair)


def _only_a_brand(brand: str, vocabulary: Vocabulary) -> bool:
    """Whether the word occurs in titles mostly as this brand, rather than as a plain word."""
    return len(vocabulary.terms.get(stem(brand), ())) <= 2 * len(vocabulary.brands[brand])


def _phrase_condition(match: re.Match[str], about: str, vocabulary: Vocabulary) -> _Conditions:
    """The condition that a match of `_PHRASES` in the text `about` stands for."""
    text = match[0].lower()
    if match["quote"] is not None or match["plain"] is not None:
        inner = quoted(match[0][1:-1])[1:-1]
        return _quotation(inner, about[: match.start()], vocabulary)
    if match["relative"]:
        return _relative(text.replace(" ", "-"), vocabulary)
    numbers = [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]
    if match["price"]:
        return {"prices": _price_range(text, numbers)}
    low = min(numbers)
    high = max(numbers)
    if match["decade"]:
        low, high = _decade(text, low)
    return {"years": _year_range(text, low, high)}


def _price_range(text: str, prices: list[float]) -> Span:
    if len(prices) > 1:
        return min(prices), max(prices)
    price = prices[0]
    if re.search("under|below", text):
        return -OPEN, price
    if re.search("over|above", text):
        return price, OPEN
    return price * 0.7, price * 1.4


def _decade(text: str, start: float) -> Span:
    """The years of "the 1980s" or "late 90s". With two digits, the 30s to 90s are in the 1900s."""
    if start < 30:
        start += 2000
    elif start <= 100:
        start += 1900
    first, last = _PARTS_OF_DECADE.get(text[:3], (0, 9))
    return start + first, start + last


def _quotation(text: str, before: str, vocabulary: Vocabulary) -> _Conditions:
    """The condition for a quotation, which depends on the words before it.

    It is an example after "like", and a phrase after "titles with". Otherwise it is a category or
    brand if there is one of that name, an example if it is long, and a phrase if it is short.
    """
    before = _QUOTED.sub("", before)
    if _RESEMBLES.search(before):
        return {"example": text}
    if "titles with" in before.lower():
        return {"phrase": text}
    if options := vocabulary.names.get(name_key(text)):
        wanted = "brand" if re.search(r"\bby\b", before) else "category"

        def mismatches(option: _Name) -> tuple[bool, bool]:
            field, name = option
            return field != wanted, quoted(name)[1:-1] != text

        return _name_condition(min(options, key=mismatches))
    if len(text.split()) > 3:
        return {"example": text}
    return {"phrase": text}


def _year_range(text: str, low: float, high: float) -> Span:
    """The years that a text means, given those that it names and a word such as "before"."""
    if text.startswith(("before", "pre")):
        return -OPEN, low - 1
    if text.startswith(("after", "post")):
        return high + 1, OPEN
    if text.startswith("around"):
        return low - 2, high + 2
    if text.startswith("until"):
        return -OPEN, high
    if text.startswith("since"):
        return low, OPEN
    return low, high


def _relative(word: str, vocabulary: Vocabulary) -> _Conditions:
    """The range for a word such as "cheap" or "recent": a quartile of this catalogue's items."""
    for column, (low_words, high_words) in _RELATIVE.items():
        is_low = word.lower() in low_words.split()
        if is_low or word.lower() in high_words.split():
            quartile = vocabulary.quantile(column, 0.25 if is_low else 0.75)
            if quartile is not None:
                return {column: (-OPEN, quartile) if is_low else (quartile, OPEN)}
    return {}
