"""Grounding: linking the words of a stance to the catalogue's categories, brands and ranges."""

import re
from dataclasses import replace
from typing import Any

from .cues import MASK
from .subjects import ANYTHING, OPEN, Span, Subject
from .vocabulary import Vocabulary, name_key
from .words import empty_stems, names_something, quoted, stem, word_list

_YEAR = r"(1[5-9]\d\d|20\d\d)"
_MONEY = r"[$€£]?(\d+(?:\.\d+)?)"
_PRICED = r"(?:(?:priced|prices?|costing|costs?) |(?=(?:\w+ )?[$€£]))"
_RANGES = re.compile(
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
_LONGEST_NAME = 9


def ground(about: str, vocabulary: Vocabulary) -> list[Subject]:
    """One subject for each member of a list: "1990s comedy and horror" gives two."""
    parts: list[tuple[str, dict[str, Any]]] = []

    # Quotations and ranges are parsed first, and each leaves one placeholder among the tokens.
    def set_aside(match: re.Match[str]) -> str:
        parts.append((match[0], _condition(match, about, vocabulary)))
        return f" {MASK} "

    about = about.replace(MASK, " ").replace("’", "'")
    about = re.sub("|".join(_DECADES), lambda m: f"{_DECADES[m[0]]}s", about)
    tokens = _TOKEN.findall(_RANGES.sub(set_aside, about))
    conditions = iter(parts)
    subjects: list[Subject] = []
    said: list[str] = []
    current = ANYTHING
    position = 0
    described = ANYTHING  # in "crime like “A” and “B”", the words that describe both titles
    while position <= len(tokens):
        token = tokens[position] if position < len(tokens) else ","
        length, named = _name_at(tokens, position, vocabulary)
        change: dict[str, Any] = {}
        if length == 1 and (title := _title_at(tokens, position, vocabulary)):
            length = 2
            token = title
            change = {"phrase": title}
        elif named:
            field, token = named
            change = {"categories": (token,)} if field == "category" else {"brand": token}
        elif token == MASK:
            token, change = next(conditions)
        elif token.lower() in _SEPARATORS:
            if current != ANYTHING:
                subjects.append(replace(current, label=_trimmed(said)))
            current = ANYTHING
            said = []
            token = ""
        elif relative := _relative(token, vocabulary):
            change = relative
        elif names_something(token) and not token.isdigit():
            change = {"loose": f"{current.loose} {token}".strip()}
        if "categories" in change:
            change = {"categories": tuple(sorted({*current.categories, *change["categories"]}))}
        if "example" in change:
            if current != ANYTHING and said[-1].lower() == "like" and not current.example:
                described = replace(current, label=f"{_trimmed(said)} like")
            elif current != ANYTHING:
                subjects.append(replace(current, label=_trimmed(said)))
                described = ANYTHING
            elif said:
                described = Subject(label="items like")
            current = described
            said = [described.label or "items like"]
        if change:
            current = replace(current, **change)
        said += [token] if token else []
        position += length
    return list(dict.fromkeys(subjects))


def _trimmed(said: list[str]) -> str:
    fillers = word_list("fillers")
    kept = [n for n, word in enumerate(said) if word.lower() not in fillers]
    return " ".join(said[kept[0] : kept[-1] + 1] if kept else said)


def _name_at(
    tokens: list[str], start: int, vocabulary: Vocabulary
) -> tuple[int, tuple[str, str] | None]:
    """The longest category or brand that starts here, and how many tokens it takes."""
    best: tuple[int, tuple[str, str] | None] = (1, None)
    key: tuple[str, ...] = ()
    after_by = not {"by", "brand", "brands"}.isdisjoint(tokens[:start])
    for length, token in enumerate(tokens[start : start + _LONGEST_NAME], 1):
        if token.lower() in (",", "/", "and"):
            if not key:
                break
            continue
        key += (stem(token),)
        if not (options := vocabulary.names.get(key)):
            continue
        said = tokens[start : start + length]
        if all(root in empty_stems() for root in key) and not said[0][0].isupper():
            continue
        # A brand that is also a plain word counts only where it is written as a name.
        named = after_by or len(key) > 1 or token[0].isupper() or key[0] not in vocabulary.terms
        brands = [
            o for o in options if o[0] == "brand" and (named or _only_a_brand(o[1], vocabulary))
        ]
        categories = [o for o in options if o[0] == "category"]
        options = brands + categories if after_by else categories + brands
        # "Eyes and Makeup" lists two names. It is not "Eye Makeup".
        if any(word.lower() in ("and", ",") for word in said):
            options = [o for o in options if _JOINED.search(o[1])]
        if options:
            exact = [o for o in options if o[0] == options[0][0] and _TOKEN.findall(o[1]) == said]
            best = (length, (exact or options)[0])
    return best


def _title_at(tokens: list[str], start: int, vocabulary: Vocabulary) -> str:
    """Two capitalised words that titles have side by side: "Star Wars" is not about war."""
    pair = tokens[start : start + 2]
    roots = [stem(token) for token in pair]
    if len(pair) < 2 or not all(token.istitle() for token in pair):
        return ""
    named = all((root,) in vocabulary.names for root in roots)
    return "" if named or " ".join(roots) not in vocabulary.terms else " ".join(pair)


def _only_a_brand(brand: str, vocabulary: Vocabulary) -> bool:
    """Whether the word occurs in titles mostly as this brand, rather than as a plain word."""
    return len(vocabulary.terms.get(stem(brand), ())) <= 2 * len(vocabulary.brands[brand])


def _condition(match: re.Match[str], about: str, vocabulary: Vocabulary) -> dict[str, Any]:
    text = match[0].lower()
    if match["quote"] is not None or match["plain"] is not None:
        inner = quoted(match[0][1:-1])[1:-1]
        return _quotation(inner, about[: match.start()], vocabulary)
    if match["relative"]:
        return _relative(text.replace(" ", "-"), vocabulary)
    numbers = [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]
    low, high = min(numbers), max(numbers)
    if match["price"]:
        if len(numbers) == 1:
            below = re.search("under|below", text)
            above = re.search("over|above", text)
            low, high = (-OPEN, low) if below else (low, OPEN) if above else (low * 0.7, low * 1.4)
        return {"prices": (low, high)}
    if match["decade"]:
        low += 0 if low > 100 else 1900 if low >= 30 else 2000
        first, last = {"ear": (0, 4), "mid": (3, 6), "lat": (5, 9)}.get(text[:3], (0, 9))
        low, high = low + first, low + last
    return {"years": _era(text, low, high)}


def _quotation(text: str, before: str, vocabulary: Vocabulary) -> dict[str, Any]:
    """An example after "like", wording after "titles with", or else a name if it is one."""
    before = _QUOTED.sub("", before)
    if _RESEMBLES.search(before):
        return {"example": text}
    if "titles with" in before.lower():
        return {"phrase": text}
    options = vocabulary.names.get(name_key(text), [])
    wanted = "brand" if re.search(r"\bby\b", before) else "category"
    for field, name in sorted(options, key=lambda o: (o[0] != wanted, quoted(o[1])[1:-1] != text)):
        return {"categories": (name,)} if field == "category" else {"brand": name}
    return {"example" if len(text.split()) > 3 else "phrase": text}


def _era(text: str, low: float, high: float) -> Span:
    if text.startswith(("before", "pre")):
        return -OPEN, low - 1
    if text.startswith(("after", "post")):
        return high + 1, OPEN
    if text.startswith("around"):
        return low - 2, high + 2
    return (-OPEN if text.startswith("until") else low, OPEN if text.startswith("since") else high)


def _relative(word: str, vocabulary: Vocabulary) -> dict[str, Any]:
    """ "Cheap" and "classic" mean this catalogue's lowest quartile of prices or years."""
    for name, (low, high) in _RELATIVE.items():
        lower = word.lower() in low.split()
        if lower or word.lower() in high.split():
            cut = vocabulary.quantile(name, 0.25 if lower else 0.75)
            if cut is not None:
                return {name: (-OPEN, cut) if lower else (cut, OPEN)}
    return {}
