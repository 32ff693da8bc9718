"""Proposes the subjects worth measuring in a window: what its items have, and what they lack."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from ...domain import Item
from ...reading.matching import Matcher
from ...reading.subjects import OPEN, Subject
from ...reading.vocabulary import is_format, text_of, tokenise
from ...reading.words import empty_stems, stems, stems_of, word_list, words
from . import tuning

_LARGEST = 20  # categories measured even when absent, to find aversions
_THEMES = 8  # the most that are proposed for one window
_NAMING_WORDS = 12  # a title's first words say what the item is; any more are there to sell it
_ONE_BRAND = 0.6  # the share of a term's titles that makes it one brand's product line
_ERA_COVERAGE = (0.6, 0.8)  # an era is the shortest span of years with this share of the items


@lru_cache(maxsize=16)
def propose_subjects(items: tuple[Item, ...], matcher: Matcher) -> list[Subject]:
    """Return the categories, brands, eras, prices and phrases to measure for a window's items.

    It is cached, because every pass over one window starts from the same subjects.
    """
    return list(dict.fromkeys(_subjects(items, matcher)))


def _subjects(items: Sequence[Item], matcher: Matcher) -> Iterator[Subject]:
    vocabulary = matcher.vocabulary
    if any(item.categories for item in items):
        own = [name for item in items for name in item.categories]
        for name in [*own, *vocabulary.main_categories[:_LARGEST]]:
            if name in vocabulary.categories and not is_format(name):
                yield Subject(categories=(name,))
        yield from _pairs(items, matcher)
    for brand in (item.brand for item in items if item.brand in vocabulary.brands):
        # Sellers with no brand to name put "Unknown", or the category.
        if brand.casefold() not in word_list("nobody") and brand not in vocabulary.categories:
            yield Subject(brand=brand)
    yield from _eras(items)
    yield from _prices(items, matcher)
    yield from _phrases(items, matcher)


def _pairs(items: Sequence[Item], matcher: Matcher) -> Iterator[Subject]:
    """Pairs of categories that at least three of the items have together."""
    known = matcher.vocabulary.categories
    counts: Counter[Subject] = Counter()
    for item in items:
        names = sorted(
            name for name in item.categories[:8] if name in known and not is_format(name)
        )
        counts.update(Subject(categories=pair) for pair in combinations(names, 2))
    for subject, count in counts.items():
        if count > 2:
            share = matcher.share(subject)[0]
            parts = [len(known[name]) / matcher.vocabulary.size for name in subject.categories]
            # Names that nearly imply each other, as in a hierarchy, say nothing new together.
            if share < 0.55 * min(parts) and share < 3.5 * math.prod(parts):
                yield subject


def _eras(items: Sequence[Item]) -> Iterator[Subject]:
    """The spans and the decade that hold most of the items, and the years beyond either end."""
    years = sorted(item.year for item in items if item.year and 1500 <= item.year < 2100)
    if len(years) < 3:
        return
    for share in _ERA_COVERAGE:
        covered = max(2, round(share * len(years)))
        spans = zip(years, years[covered - 1 :], strict=False)
        low, high = min(spans, key=lambda span: (span[1] - span[0], -span[1]))
        yield Subject(years=(min(low, high - 2), high))
    decade = Counter(year // 10 * 10 for year in years).most_common(1)[0][0]
    yield Subject(years=(decade, decade + 9))
    yield Subject(years=(years[-1] + tuning.YEARS_AHEAD, OPEN))
    earliest = years[len(years) // 10] - tuning.YEARS_BEHIND
    yield Subject(years=(-OPEN, earliest // 5 * 5 - 1))  # before a multiple of five


def _prices(items: Sequence[Item], matcher: Matcher) -> Iterator[Subject]:
    """The cheapest and the dearest third of the catalogue, cut at a round price."""
    vocabulary = matcher.vocabulary
    if sum(item.price is not None for item in items) >= 3:
        low, high = (vocabulary.quantile("prices", share) for share in (0.33, 0.67))
        if low and high:
            yield Subject(prices=(-OPEN, float(f"{low:.2g}")))
            yield Subject(prices=(float(f"{high:.2g}"), OPEN))


def _phrases(items: Sequence[Item], matcher: Matcher) -> Iterator[Subject]:
    """Phrases that recur in the titles more than by chance: the best one for each set of titles."""
    items = list({item.id: item for item in items}.values())
    # Brands and categories have traits of their own, which these must not repeat.
    brand_stems = {root for item in items for root in stems(item.brand)}
    category_stems = {root for item in items for name in item.categories for root in stems(name)}
    containing: dict[str, list[Item]] = {}
    for item in items:
        naming = " ".join(item.title.split()[:_NAMING_WORDS]) or text_of(item)
        for term in tokenise(naming).terms:
            roots = term.split()
            if brand_stems.isdisjoint(roots) and not category_stems.issuperset(roots):
                containing.setdefault(term, []).append(item)

    used_stems: set[str] = set()
    used_items: list[list[Item]] = []

    def is_new(term: str) -> bool:
        return containing[term] not in used_items and used_stems.isdisjoint(term.split())

    for equals in _recurring_terms(containing, len(items), matcher):
        # Topicality takes embeddings, so it is measured only for terms that can still be used.
        for term in filter(is_new, _topical(list(filter(is_new, equals)), matcher)):
            own = containing[term]
            name = _full_name(term, [text_of(item) for item in own], matcher)
            parts = set(stems(name)) - empty_stems()
            if parts.isdisjoint(brand_stems) and parts.isdisjoint(used_stems):
                used_stems |= parts
                used_items.append(own)
                yield Subject(phrase=name)


def _recurring_terms(
    containing: dict[str, list[Item]], total: int, matcher: Matcher
) -> list[list[str]]:
    """The terms that could be a taste, given which of the window's `total` items have each.

    They come in groups of equal standing: first those in most titles, and pairs before words.
    """
    vocabulary = matcher.vocabulary
    groups: dict[tuple[int, bool], list[str]] = {}
    for term, own in containing.items():
        in_catalogue = len(vocabulary.terms.get(term, ()))
        if len(own) < 2 or in_catalogue <= len(own) or not vocabulary.is_informative(term):
            continue
        single_word = " " not in term
        expected = total * in_catalogue / vocabulary.size
        could_be_chance = single_word or expected > tuning.MAX_EXPECTED_TITLES
        if len(own) < tuning.MIN_TITLES_WITH_WORD and could_be_chance:
            continue
        if not _is_product_line(term, own, matcher):
            groups.setdefault((-len(own), single_word), []).append(term)
    return [groups[standing] for standing in sorted(groups)]


def _topical(terms: list[str], matcher: Matcher) -> list[str]:
    """Those of the terms that say what a title is about, the most topical first."""
    semantics = matcher.semantics
    topicality = {term: semantics.topicality(term) if semantics else 1.0 for term in terms}
    kept = [term for term in terms if topicality[term] > tuning.MIN_TOPICALITY]
    return sorted(kept, key=lambda term: (-topicality[term], term))


def _is_product_line(term: str, own: list[Item], matcher: Matcher) -> bool:
    """Whether a term only repeats a brand, because the user's items with it are all of one brand.

    A pair of words may still name a kind of item, if other brands often use it too.
    """
    own_brands = {item.brand for item in own if item.brand}
    if len(own_brands) != 1:
        return False
    if " " not in term:
        return True
    vocabulary = matcher.vocabulary
    brands = [brand for n in vocabulary.terms[term] if (brand := vocabulary.items[n].brand)]
    return brands.count(own_brands.pop()) >= _ONE_BRAND * len(brands)


def _full_name(term: str, titles: list[str], matcher: Matcher) -> str:
    """A term as the user's titles write it, extended to the name that it is part of, if any.

    The name must be in all these titles, as "Lord of the Rings" may be for "ring". For a pair of
    words, it must also be in at least half of the catalogue's titles that have the pair.
    """
    vocabulary = matcher.vocabulary
    wanted = tuple(term.split())
    tokens = words(titles[0])
    roots = stems(titles[0])
    in_window = [_spaced(stems(title)) for title in titles]
    in_catalogue = [
        _spaced(stems(text_of(vocabulary.items[n]))) for n in vocabulary.terms[term][:40]
    ]
    at = next(n for n in range(len(roots)) if roots[n : n + len(wanted)] == wanted)
    # Try each run of up to four words around the term, the longest first.
    for size in range(4, len(wanted), -1):
        for start in range(max(0, at + len(wanted) - size), min(at, len(roots) - size) + 1):
            run = _spaced(roots[start : start + size])
            ends = (roots[start], roots[start + size - 1])
            whole = all(end in vocabulary.terms and end not in stems_of("listing") for end in ends)
            usual = sum(run in text for text in in_catalogue) >= 0.5 * len(in_catalogue)
            if whole and (usual or len(wanted) == 1) and all(run in text for text in in_window):
                return _as_written(tokens[start : start + size], titles[0])

    name = _as_written(tokenise(titles[0]).terms[term].split(), titles[0])
    # Half of a compound may say the opposite of the whole: "Sulfate-Free".
    compound = re.search(rf"(?:\w+-)*{re.escape(name)}(?:-\w+)*", titles[0])
    if compound and all(_spaced(stems(compound[0])) in text for text in in_window):
        return compound[0]
    return name


def _spaced(roots: Sequence[str]) -> str:
    """Stems with a space around each, so that `in` finds only runs of whole stems."""
    return f" {' '.join(roots)} "


def _as_written(tokens: list[str], title: str) -> str:
    found = re.search(r"[ &-]{1,3}".join(map(re.escape, tokens)), title)
    return (found[0] if found else " ".join(tokens)).removesuffix("'s")


def propose_themes(items: Sequence[Item], matcher: Matcher) -> Iterator[Subject]:
    """Yield the themes that best add up to the mean of the titles' embeddings.

    They are chosen by matching pursuit: take the closest theme, subtract it, and repeat.
    """
    semantics = matcher.semantics
    titles = [text for text in map(text_of, items) if text]
    if not semantics or not titles or not semantics.themes:
        return
    names = list(semantics.themes)
    vectors = np.array(list(semantics.themes.values()))
    residual = np.mean([semantics.title(title) for title in titles], axis=0)
    unused = np.ones(len(names), bool)
    for _ in range(min(_THEMES, len(names), 2 * len(titles))):
        fit = np.where(unused, vectors @ residual, -np.inf)
        best = int(fit.argmax())
        unused[best] = False
        residual = residual - tuning.THEME_SHRINKAGE * fit[best] * vectors[best]
        yield Subject(loose=names[best])
